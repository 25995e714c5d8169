# Two replicas that share Postgres and Chroma. It needs jibiki.toml, documents/ and a .env with POSTGRES_PASSWORD.
name: jibiki

services:
  jibiki:
    build: .
    deploy:
      replicas: 2
    # A replica that loses its lock in Postgres exits, and counts on being started again.
    restart: unless-stopped
    stop_grace_period: 45s
    init: true
    env_file: .env
    environment:
      JIBIKI_DATABASE_URL: postgresql://jibiki@postgres/jibiki
      PGPASSWORD: ${POSTGRES_PASSWORD:?add POSTGRES_PASSWORD to .env}
      JIBIKI_CHROMA_URL: http://chroma:8000
      NO_PROXY: chroma,${NO_PROXY:-localhost}
      no_proxy: chroma,${NO_PROXY:-localhost}
    # Every replica syncs, so each needs every folder that jibiki.toml names. The folder is mounted, not the file,
    # because editors replace a file as they save it, and the container would keep the old one.
    volumes:
      - { type: bind, source: ., target: /config, read_only: true }
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      postgres:
        condition: service_healthy
      chroma:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: jibiki
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add POSTGRES_PASSWORD to .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jibiki]
      interval: 5s
      retries: 12

  # From Jibiki's own image, so that the server's version is the client's.
  chroma:
    build: .
    restart: unless-stopped
    init: true
    entrypoint: [chroma, run, --path, /data, --host, 0.0.0.0, --port, "8000"]
    environment:
      ANONYMIZED_TELEMETRY: "False"
    volumes:
      - chroma:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8000), 5)"]
      interval: 5s
      retries: 12

volumes:
  postgres:
  chroma:
