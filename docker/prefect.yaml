# Deployments for a Docker work pool. Build the image from the Dockerfile, copy this file beside your audit.yaml, and
# run `prefect deploy --all` there. docs/how-to/operations.md has the steps.
name: empath-audit

pull:
  - prefect.deployments.steps.set_working_directory: {directory: /audit}

definitions:
  work_pool: &docker
    name: audit-docker
    job_variables:
      image: empath-audit:latest
      image_pull_policy: Never
      auto_remove: true
      # The folder of audit.yaml on the worker's machine. It holds the workspace, which must outlast the container.
      volumes: ["{{ $PWD }}:/audit"]
      # The owner of that folder: see `id -u` and `id -g`.
      container_create_kwargs: {user: "1000:1000"}

deployments:
  - name: nightly-docker
    entrypoint: empath_audit.flows.nightly.nightly
    parameters:
      config: audit.yaml
    schedules:
      # A run covers the day before its scheduled time in the audit's zone, so give that zone here too.
      - cron: "0 4 * * *"
        timezone: UTC
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
    work_pool: *docker

  - name: backfill-docker
    entrypoint: empath_audit.flows.backfill.backfill
    parameters:
      config: audit.yaml
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
    work_pool: *docker
