args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000401
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.1
  - filter:
      count: 1
      match:
        alert.signature_id: 1000402
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000403
        alert.category: Other activity
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000404
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000405
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000406
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.6
  - filter:
      count: 1
      match:
        alert.signature_id: 1000407
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.7
  - filter:
      count: 1
      match:
        alert.signature_id: 1000408
        alert.category: Possible breach of policy
        flow.src_ip: 192.0.2.8
  # And nothing else.
  - filter:
      count: 8
      match:
        event_type: alert
