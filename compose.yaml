services:
  fluentcms:
    build: .
    environment:
      FLUENTCMS_DATABASE: postgres://fluentcms@database/fluentcms
      FLUENTCMS_PUBLIC_URL: ${FLUENTCMS_PUBLIC_URL:-http://localhost:8420}
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports:
      - 127.0.0.1:8420:8420
    volumes:
      - media:/data
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 35s

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: fluentcms
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fluentcms]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
  media:
