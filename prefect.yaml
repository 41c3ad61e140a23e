# Deployments for a Prefect server with a process worker. Copy this file beside your audit.yaml, and run
# `prefect deploy --all` there. docs/how-to/operations.md has the steps. For a Docker work pool, see docker/prefect.yaml.
name: empath-audit

deployments:
  - name: nightly
    entrypoint: empath_audit.flows.nightly.nightly
    parameters:
      config: audit.yaml
    schedules:
      # A run covers the day before its scheduled time in the audit's zone, so give that zone here too.
      - cron: "0 4 * * *"
        timezone: UTC
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
    work_pool: {name: audit}

  # prefect deployment run empath-backfill/backfill -p first=2026-01-01 -p last=2026-06-30
  - name: backfill
    entrypoint: empath_audit.flows.backfill.backfill
    parameters:
      config: audit.yaml
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
    work_pool: {name: audit}
