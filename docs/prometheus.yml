# Scrapes `chunkloom run SCENARIO --dashboard 9100`.
# Start it with `prometheus --config.file=docs/prometheus.yml`.
rule_files: [deploy/alerts.yml]
scrape_configs:
  - job_name: chunkloom
    scrape_interval: 5s
    static_configs:
      - targets: ["127.0.0.1:9100"]
