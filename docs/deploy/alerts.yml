# Alert rules for Prometheus. `promtool test rules alerts.test.yml` tests them.
groups:
  - name: chunkloom
    rules:
      - alert: ChunkloomDown
        expr: up{job="chunkloom"} == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "chunkloom does not answer." }
      - alert: ChunkloomRegionHalted
        expr: chunkloom_regions_halted > 0
        labels: { severity: critical }
        annotations: { summary: "A region has halted. /healthz says why." }
      - alert: ChunkloomRegionHung
        expr: chunkloom_regions_hung > 0
        labels: { severity: critical }
        annotations: { summary: "A region is hung. /healthz says where." }
      - alert: ChunkloomSaveStuck
        expr: chunkloom_storage_saving_seconds > 60
        labels: { severity: critical }
        annotations: { summary: "A save has run for over a minute. Look at the disk." }
      - alert: ChunkloomLagging
        expr: chunkloom_tps_min < 18
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A region has been below 18 TPS for five minutes." }
      - alert: ChunkloomRegionsFailing
        expr: increase(chunkloom_region_restarts_total[15m]) > 0
        labels: { severity: warning }
        annotations: { summary: "A region has failed and restarted. The log says why." }
      - alert: ChunkloomChunksLate
        expr: histogram_quantile(0.99, rate(chunkloom_chunk_wait_seconds_bucket[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Players wait over a second for land." }
      - alert: ChunkloomWorldDamaged
        expr: increase(chunkloom_storage_chunks_total{event="damaged"}[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "Damaged chunks were made anew. Their bytes are in the folder damaged/." }
