args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000201
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.1
  - filter:
      count: 1
      match:
        alert.signature_id: 1000202
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000203
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000204
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000205
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000206
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.6
  - filter:
      count: 1
      match:
        alert.signature_id: 1000207
        alert.category: Login with default credentials
        flow.src_ip: 192.0.2.7
  - filter:
      count: 1
      match:
        alert.signature_id: 1000208
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.8
  # And nothing else.
  - filter:
      count: 8
      match:
        event_type: alert
