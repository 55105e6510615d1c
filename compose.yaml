name: memwarden

services:
  gateway:
    build: .
    environment:
      MGP_ADAPTER: postgres
      MGP_POSTGRES_DSN: postgresql://memwarden@database/memwarden
      # Apart from the DSN, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports:
      # The gateway speaks plain HTTP. Put TLS in front of it before you publish it further.
      - 127.0.0.1:8080:8080
    volumes:
      - gateway:/data
    depends_on:
      database:
        condition: service_healthy
    # Requests in flight get ten seconds, and a scrub may follow.
    stop_grace_period: 30s
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: memwarden
      POSTGRES_DB: memwarden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memwarden]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  gateway:
  database:
