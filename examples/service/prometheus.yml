rule_files: [alerts.yml]
scrape_configs:
  - job_name: lockstep
    static_configs: [{targets: ['127.0.0.1:9464']}]
