{#- Maps each study with use_model to its parsed model.json. Empty at parse time, when files cannot be read. -#}
{% macro read_stored_metadata() %}
    {% set metadata_by_study, raw_studies = {}, var('studies', {}) %}
    {% for name, settings in (raw_studies.items() if execute and raw_studies is mapping else [])
        if settings is mapping and settings.get('use_model') is string %}
        {% do metadata_by_study.update({
            name | string: wardcast.read_model_metadata(settings.use_model, 'studies.' ~ name ~ '.use_model')
        }) %}
    {% endfor %}
    {{ return(metadata_by_study) }}
{% endmacro %}


{#- Validates the model files in `directory`, and returns the parsed model.json. model_store/repository.py writes these
    files, and validates them again before it loads the model. -#}
{% macro read_model_metadata(directory, key_path) %}
    {% set newest_format, file_names = 1, ['checksums.txt', 'model.json', 'structure.json', 'arrays.npz'] %}
    {% set contents, checksums = {}, {} %}
    {% for file_name, checksum, text in adapter.dispatch('read_model_files', 'wardcast')(directory, file_names)
        if file_name in file_names %}
        {% do contents.update({file_name: text[1:]}) %}
        {% do checksums.update({file_name: checksum[1:]}) %}
    {% endfor %}

    {% if 'model.json' not in contents %}
        {% do wardcast.raise_error(
            key_path ~ ': there is no model.json in the directory. Expected the directory of one model version, '
            ~ 'such as model_store/mortality_48h/3f9a1c07b2de, not "' ~ directory ~ '".'
        ) %}
    {% endif %}
    {% set format_match = modules.re.search('(?m)^ "format": (\\d+)', contents['model.json']) %}
    {% if format_match and format_match[1] | int > newest_format %}
        {% do wardcast.raise_error(
            key_path ~ ': the model in ' ~ directory ~ ' has format ' ~ format_match[1]
            ~ ', but the newest supported format is ' ~ newest_format ~ '. Upgrade wardcast.'
        ) %}
    {% endif %}
    {% for file_name in file_names if file_name not in contents
        or (file_name != 'checksums.txt'
            and checksums[file_name] ~ '  ' ~ file_name not in contents.get('checksums.txt', '')) %}
        {% do wardcast.raise_error(key_path ~ ': the model in ' ~ directory ~ ' is damaged: ' ~ file_name
            ~ (' does not match its checksum' if file_name in contents else ' is missing') ~ '. Copy it again.') %}
    {% endfor %}
    {{ return(fromjson(contents['model.json'])) }}
{% endmacro %}


{#- The name, checksum and text of each file. The prefix x prevents dbt from converting them to numbers. -#}
{% macro default__read_model_files(directory, file_names) %}
    {% set patterns = [] %}
    {% for file_name in file_names %}
        {#- The brackets make the path a glob pattern, for which a missing file is not an error. -#}
        {% do patterns.append(
            wardcast.quote_literal(wardcast.escape_glob(directory) ~ '/[' ~ file_name[0] ~ ']' ~ file_name[1:])
        ) %}
    {% endfor %}
    {{ return(run_query(
        "select parse_filename(filename), 'x' || sha256(content), "
        ~ "'x' || if(regexp_matches(filename, '(model.json|checksums.txt)$'), coalesce(try(decode(content)), ''), '') "
        ~ 'from read_blob([' ~ patterns | join(', ') ~ '])'
    )) }}
{% endmacro %}


{#- Var `studies`, with each use_model study expanded to the settings that its model was trained with. -#}
{% macro expand_stored_studies(raw_studies) %}
    {% if raw_studies is not mapping %}
        {{ return(raw_studies) }}
    {% endif %}
    {% set metadata_by_study, studies = wardcast.read_stored_metadata(), dict(raw_studies) %}
    {% for name, overrides in raw_studies.items() if overrides is mapping and overrides.get('use_model') is not none %}
        {% set key_path = 'studies.' ~ name %}
        {% set allowed_keys = [
            'use_model', 'eligibility', 'anchor', 'outcome', 'intended_use', 'action', 'scores', 'agreement',
            'dates_shifted', 'holdout', 'site_groups',
        ] %}
        {#- STORED_MODEL_SETTINGS in config.py covers the Python settings, except `threshold`, which the model
            supplies. -#}
        {% for key in overrides
            if key not in allowed_keys and (key in wardcast.get_study_spec()['keys'] or key == 'threshold') %}
            {% do wardcast.raise_error(
                key_path ~ '.' ~ key ~ ' does not go with use_model, because the stored model defines it. '
                ~ 'Received: ' ~ wardcast.format_value(overrides[key]) ~ '.'
            ) %}
        {% endfor %}
        {% for component, site_specific_type in [('anchor', 'cohort'), ('outcome', 'model')]
            if component in overrides
            and (overrides[component] is not mapping or overrides[component] | list != [site_specific_type]) %}
            {% do wardcast.raise_error(
                key_path ~ '.' ~ component ~ ' comes with the model. With use_model it must be a mapping with the '
                ~ 'single key ' ~ site_specific_type ~ ', not "' ~ wardcast.format_value(overrides[component]) ~ '".'
            ) %}
        {% endfor %}
        {% set metadata = metadata_by_study.get(name | string) %}
        {% do studies.update({name: wardcast.build_stored_study(metadata, overrides, key_path) if metadata
            else dict({'window_after_hours': 1, 'outcome': 'hospital_death'}, **overrides)}) %}
    {% endfor %}
    {{ return(studies) }}
{% endmacro %}


{#- The settings of a use_model study, from `metadata` and the user's `overrides`. Only the keys listed here are read
    from model.json, and they are validated like user input. They include no learner. -#}
{% macro build_stored_study(metadata, overrides, key_path) %}
    {% set stored_study = metadata.study %}
    {% set study = {'variables': metadata.dictionary.variables, 'shortcut_checks': false} %}
    {% for key in ['window_before_hours', 'window_after_hours', 'architecture', 'threshold', 'intended_use', 'action'] %}
        {% do study.update({key: stored_study[key]}) %}
    {% endfor %}
    {% do study.update(overrides) %}

    {#- Cohort ids and dbt model names are site-specific, so the stored ones are not used. -#}
    {% if stored_study.anchor.kind == 'cohort' and 'anchor' not in overrides %}
        {% do wardcast.raise_error(
            key_path ~ ': the stored model is anchored at cohort entry, and cohort ids are site-specific. '
            ~ 'Set a local cohort id, as in anchor: {cohort: 12}.'
        ) %}
    {% endif %}
    {% for component, site_specific_type in [('anchor', 'cohort'), ('outcome', 'model')] %}
        {% if component in overrides and stored_study[component].kind != site_specific_type %}
            {% do wardcast.raise_error(
                key_path ~ '.' ~ component ~ ' comes with the model, and is ' ~ stored_study[component].kind
                ~ '. Remove the setting. Received: ' ~ wardcast.format_value(overrides[component]) ~ '.'
            ) %}
        {% endif %}
        {% set definition = dict(stored_study[component].items() | rejectattr(0, 'eq', 'kind') | list) %}
        {% if stored_study[component].kind == site_specific_type %}
            {% do definition.update(
                overrides.get(component, {site_specific_type: wardcast.get_absent_outcome_model()})
            ) %}
        {% endif %}
        {% do study.update({component: definition or stored_study[component].kind}) %}
    {% endfor %}

    {% if overrides.get('eligibility') is none or overrides.eligibility is mapping %}
        {% set eligibility = dict(
            stored_study.eligibility.items() | rejectattr(0, 'in', ['from', 'before', 'care_sites']) | list
        ) %}
        {% do study.update({'eligibility': dict(eligibility, **overrides.get('eligibility') or {})}) %}
    {% endif %}
    {{ return(study) }}
{% endmacro %}


{#- The placeholder for an outcome model that exists only at the training site. With it, no episode has a label. -#}
{% macro get_absent_outcome_model() %}
    {{ return('the training site') }}
{% endmacro %}
