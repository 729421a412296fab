# All is well for four minutes. Then one thing goes wrong, and its alert must fire.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="chunkloom"}', values: 1x4 0x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomDown }
      - eval_time: 14m
        alertname: ChunkloomDown
        exp_alerts:
          - exp_labels: { severity: critical, job: chunkloom }
            exp_annotations: { summary: "chunkloom does not answer." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_regions_halted', values: 0x4 1x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomRegionHalted }
      - eval_time: 14m
        alertname: ChunkloomRegionHalted
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A region has halted. /healthz says why." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_regions_hung', values: 0x4 1x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomRegionHung }
      - eval_time: 14m
        alertname: ChunkloomRegionHung
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A region is hung. /healthz says where." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_storage_saving_seconds', values: 2x4 60+60x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomSaveStuck }
      - eval_time: 14m
        alertname: ChunkloomSaveStuck
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A save has run for over a minute. Look at the disk." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_tps_min', values: 20 5 20 20 20 12x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomLagging }
      - eval_time: 14m
        alertname: ChunkloomLagging
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "A region has been below 18 TPS for five minutes." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_region_restarts_total', values: 0x4 1x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomRegionsFailing }
      - eval_time: 14m
        alertname: ChunkloomRegionsFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "A region has failed and restarted. The log says why." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_chunk_wait_seconds_bucket{le="0.1"}', values: 0+100x4 400x20 }
      - { series: 'chunkloom_chunk_wait_seconds_bucket{le="10"}', values: 0+100x25 }
      - { series: 'chunkloom_chunk_wait_seconds_bucket{le="+Inf"}', values: 0+100x25 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomChunksLate }
      - eval_time: 14m
        alertname: ChunkloomChunksLate
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Players wait over a second for land." }
  - interval: 1m
    input_series:
      - { series: 'chunkloom_storage_chunks_total{event="damaged"}', values: 0x4 3x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ChunkloomWorldDamaged }
      - eval_time: 14m
        alertname: ChunkloomWorldDamaged
        exp_alerts:
          - exp_labels: { severity: warning, event: damaged }
            exp_annotations: { summary: "Damaged chunks were made anew. Their bytes are in the folder damaged/." }
