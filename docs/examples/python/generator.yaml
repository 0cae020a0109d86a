# curl -H "Authorization: Bearer $CONIFER_TOKEN" http://127.0.0.1:7420/openapi.json > openapi.json
# openapi-python-client generate --path openapi.json --meta none --config generator.yaml
post_hooks: []
content_type_overrides:
  application/gzip: application/octet-stream
  application/zip: application/octet-stream
  image/jpeg: application/octet-stream
