# Settings go in .env; docs/deployment.md has examples for SQLite and for PostgreSQL.
services:
  bot:
    build: .
    env_file: .env
    volumes:
      - data:/data
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: moodbayes
      POSTGRES_PASSWORD: ${PGPASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username moodbayes
      interval: 5s
      retries: 20

volumes:
  data:
  postgres:
