version: 2

models:
  - name: wardcast_int_file_manifest
    description: >
      How each input file is read: one row per table and layout, with no patient data. Every result table depends on
      it, so an invalid `omop_path` or a duplicate key in the settings stops the build before any of them changes.
    config:
      post_hook: "{{ wardcast.validate_file_manifest(this) }}"
    columns:
      - name: source_table
        description: The OMOP table, or the path of a supplied file. Null in a row about the whole request.
      - {name: is_supplied, description: Whether a study supplies the file as scores or ratings.}
      - {name: files, description: The files that have this layout.}
      - {name: format, description: "`csv` or `parquet`."}
      - {name: compression, description: "`gzip` or `none`. This and the next six columns are null for Parquet."}
      - {name: encoding, description: The value of `source_encoding`.}
      - {name: delimiter, description: The field separator.}
      - {name: quote, description: The quote character. Empty for the vocabulary's tab-separated files.}
      - {name: skip_rows, description: The number of rows above the header.}
      - {name: has_mixed_line_endings, description: Whether the files have more than one type of line ending.}
      - {name: column_count, description: The number of fields in the header.}
      - name: columns
        description: Each column's name and SQL type, with the `decimal_mark` and `date_formats` inferred for it.
      - name: scan_sql
        description: The table function that reads the files or, if DuckDB cannot, the table with their copy.
      - {name: byte_count, description: The total size of the files.}
      - {name: modified_epoch, description: "The files' latest modification time, in seconds since 1970."}
      - {name: stat_digest, description: "A digest of each file's size, inode and times of last change."}
      - {name: error, description: Why the files cannot be read. Null if they can.}
      - {name: request_digest, description: The MD5 of the request that the manifest was built from.}

  - name: wardcast_int_validated_settings
    description: >
      One row per study, with its `settings` and `design` as JSON, after pydantic has validated the keys that only
      Python reads. An invalid setting stops the build here, before any source table is read.
    config:
      post_hook: "{{ wardcast.raise_listed_errors(this) }}"
