# Satchel with every production back end, on one machine. docs/production.md has the steps.
#
#   echo "STACK_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up -d
#   docker compose exec satchel satchel org create "My school"
name: satchel

x-password: &password ${STACK_PASSWORD:?put STACK_PASSWORD, 8 or more letters and digits, in .env}
x-checks: &checks { interval: 5s, timeout: 10s, retries: 60 }

services:
  satchel:
    build: .
    restart: unless-stopped
    stop_grace_period: 35s
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["satchel:/data"]
    # Secrets stay out of the Nacos document, which this stack's console shows without a sign-in.
    environment:
      SATCHEL_NACOS__SERVER: nacos:8848
      SATCHEL_NACOS__DATA_ID: satchel.yaml
      SATCHEL_DATABASE__URL: mysql://satchel:${STACK_PASSWORD}@mysql/satchel
      SATCHEL_BROKER__URL: amqp://satchel:${STACK_PASSWORD}@rabbitmq/satchel
      SATCHEL_S3__ACCESS_KEY: satchel
      SATCHEL_S3__SECRET_KEY: *password
    depends_on:
      mysql: { condition: service_healthy }
      rabbitmq: { condition: service_healthy }
      opensearch: { condition: service_healthy }
      create-bucket: { condition: service_completed_successfully }
      create-document: { condition: service_completed_successfully }

  mysql:
    image: mysql:8.4.5
    restart: unless-stopped
    volumes: ["mysql:/var/lib/mysql"]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: satchel
      MYSQL_USER: satchel
      MYSQL_PASSWORD: *password
    healthcheck:
      <<: *checks
      # Over TCP, on which the server that does the first set-up does not listen.
      test: ["CMD", "mysqladmin", "ping", "--host=127.0.0.1"]

  rabbitmq:
    image: rabbitmq:4.1.0-management
    restart: unless-stopped
    # Its data is kept under the name of its host.
    hostname: rabbitmq
    ports: ["127.0.0.1:15672:15672"]
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    environment:
      RABBITMQ_DEFAULT_USER: satchel
      RABBITMQ_DEFAULT_PASS: *password
      RABBITMQ_DEFAULT_VHOST: satchel
    healthcheck:
      <<: *checks
      # As root it could create the Erlang cookie first, in a file that the server cannot read.
      test: ["CMD", "gosu", "rabbitmq", "rabbitmq-diagnostics", "-q", "check_port_connectivity"]

  minio:
    image: quay.io/minio/minio:RELEASE.2025-04-22T22-12-26Z
    restart: unless-stopped
    command: ["server", "/data"]
    volumes: ["minio:/data"]
    environment:
      MINIO_ROOT_USER: satchel
      MINIO_ROOT_PASSWORD: *password
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    healthcheck:
      <<: *checks
      test: ["CMD", "mc", "ready", "local"]

  create-bucket:
    image: quay.io/minio/minio:RELEASE.2025-04-22T22-12-26Z
    entrypoint: ["mc", "mb", "--ignore-existing", "stack/satchel"]
    environment:
      MC_HOST_stack: http://satchel:${STACK_PASSWORD}@minio:9000
    depends_on:
      minio: { condition: service_healthy }

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    volumes: ["opensearch:/usr/share/opensearch/data"]
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    healthcheck:
      <<: *checks
      test: ["CMD", "curl", "-fs", "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]

  nacos:
    image: nacos/nacos-server:v2.5.1
    restart: unless-stopped
    ports: ["127.0.0.1:8848:8848"]
    volumes: ["nacos:/home/nacos/data"]
    environment:
      MODE: standalone
      JVM_XMS: 512m
      JVM_XMX: 512m
      JVM_XMN: 256m
    healthcheck:
      <<: *checks
      test: ["CMD", "curl", "-fs", "http://127.0.0.1:8848/nacos/v1/console/health/readiness"]

  # Only if there is none, so that edits made in the console stay.
  create-document:
    image: curlimages/curl:8.13.0
    entrypoint: ["sh", "-c"]
    command:
      - >-
        url="$$NACOS/v1/cs/configs?dataId=satchel.yaml&group=DEFAULT_GROUP";
        [ "$$(curl -s -o /dev/null -w '%{http_code}' "$$url")" = 200 ] ||
        curl -fsS "$$url&type=yaml" --data-urlencode "content=$$DOCUMENT"
    environment:
      NACOS: http://nacos:8848/nacos
      DOCUMENT: |
        s3:
          endpoint: http://minio:9000
          bucket: satchel
          path_style: true
        elasticsearch:
          url: http://opensearch:9200
        nacos:
          advertise_addr: satchel:8000

        # These take effect without a restart.
        log:
          level: info
        search:
          engine: elasticsearch
        limits:
          file_size: 100 GiB
    depends_on:
      nacos: { condition: service_healthy }

volumes:
  satchel:
  mysql:
  rabbitmq:
  minio:
  opensearch:
  nacos:
