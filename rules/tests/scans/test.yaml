args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000101
        alert.category: Network scan
        flow.src_ip: 192.0.2.1
  - filter:
      count: 1
      match:
        alert.signature_id: 1000102
        alert.category: Network scan
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000103
        alert.category: Network scan
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000104
        alert.category: Network scan
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000105
        alert.category: Network scan
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000106
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.6
  - filter:
      count: 1
      match:
        alert.signature_id: 1000107
        alert.category: Reconnaissance attempt
        flow.src_ip: 192.0.2.7
  - filter:
      count: 1
      match:
        alert.signature_id: 1000108
        alert.category: Reconnaissance attempt
        flow.src_ip: 192.0.2.8
  - filter:
      count: 1
      match:
        alert.signature_id: 1000109
        alert.category: Reconnaissance attempt
        flow.src_ip: 192.0.2.9
  - filter:
      count: 1
      match:
        alert.signature_id: 1000110
        alert.category: Attempt to gain a user's rights
        flow.src_ip: 192.0.2.10
  - filter:
      count: 1
      match:
        alert.signature_id: 1000111
        alert.category: Failed attempt to gain a user's rights
        flow.src_ip: 192.0.2.11
  # And nothing else.
  - filter:
      count: 11
      match:
        event_type: alert
