# Matchwell for a team. docs/running.md has the steps.
name: matchwell

x-matchwell: &matchwell
  build: .
  init: true
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    MATCHWELL_DATABASE_URL: postgresql://matchwell@postgres/matchwell
    MATCHWELL_REDIS_URL: redis://redis/0
    MATCHWELL_URL: ${MATCHWELL_URL:-http://localhost:8000}
    MATCHWELL_TIME_ZONE: ${MATCHWELL_TIME_ZONE:-}
    MATCHWELL_WORKER_JOBS: ${MATCHWELL_WORKER_JOBS:-}
    MATCHWELL_LOG_LEVEL: ${MATCHWELL_LOG_LEVEL:-}
    MATCHWELL_SECRET_KEY: ${MATCHWELL_SECRET_KEY:-}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD=... in a file named .env}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *matchwell
    command: [matchwell, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["${LISTEN_ON:-127.0.0.1:8000}:8000"]

  worker:
    <<: *matchwell
    command: [matchwell, worker]
    stop_grace_period: 5m  # A stopping worker first finishes its jobs.

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: matchwell
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, matchwell]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # Runs are kept in the database, so the queue need not be.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
