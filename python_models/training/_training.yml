models:
  - name: wardcast_int_fit_results
    description: >
      Fits each study, and returns digests of its inputs and of its results. The results are written to the typed tables
      `wardcast_fit__*`, in one transaction per study. The next build reuses the results of a study whose inputs are
      unchanged.
    config: {pre_hook: "{{ wardcast.validate_lineage() }}"}
