name: factwire
services:
  factwire:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: factwire
    restart: unless-stopped
    init: true
    ports:
      - "127.0.0.1:7878:7878"
    volumes:
      - data:/data
      - backups:/backups
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local # which rotates
volumes:
  data:
  backups:
