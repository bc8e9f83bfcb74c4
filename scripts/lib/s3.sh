# shellcheck shell=bash
# A throwaway SeaweedFS on loopback, with the bucket `tests`.

s3_folder=
s3_process=

need_seaweedfs() {
  weed=$(command -v weed) && return
  weed=$target/seaweedfs/bin/weed
  conda_install "$target/seaweedfs" weed seaweedfs
}

# Sets FLUENTCMS_TEST_S3 and FLUENTCMS_TEST_S3_SECRET. Call stop_s3 afterwards, even if this fails.
start_s3() {
  s3_folder=$(mktemp -d) || return
  # Each part also listens 10,000 above its port, which must stay below the ports that the system hands out.
  local port=$((10000 + RANDOM % 9000)) secret
  secret=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  AWS_ACCESS_KEY_ID=tests AWS_SECRET_ACCESS_KEY=$secret "$weed" server -dir "$s3_folder" \
    -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB 16 -master.port "$port" \
    -volume.port $((port + 1)) -filer.port $((port + 2)) -s3 -s3.port $((port + 3)) -s3.port.iceberg 0 \
    >"$s3_folder/log" 2>&1 &
  s3_process=$!
  for _ in {1..120}; do
    if curl --silent --fail --output /dev/null --noproxy 127.0.0.1 --request PUT --user "tests:$secret" \
      --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
      "http://127.0.0.1:$((port + 3))/tests"; then
      export FLUENTCMS_TEST_S3=http://127.0.0.1:$((port + 3)) FLUENTCMS_TEST_S3_SECRET=$secret
      return
    fi
    sleep 0.5
  done
  tail "$s3_folder/log" >&2
  return 1
}

stop_s3() {
  if [[ -n $s3_process ]]; then
    kill -KILL "$s3_process" 2>/dev/null || true
    wait "$s3_process" 2>/dev/null || true
  fi
  [[ -z $s3_folder ]] || rm -rf "$s3_folder"
}
