args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000501
        alert.category: A user's rights were gained
        flow.src_ip: 192.0.2.1
  - filter:
      count: 1
      match:
        alert.signature_id: 1000502
        alert.category: A user's rights were gained
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000503
        alert.category: A user's rights were gained
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000504
        alert.category: Attempt to gain a user's rights
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000505
        alert.category: Unusual protocol or event
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000506
        alert.category: Unusual protocol or event
        flow.src_ip: 192.0.2.6
  - filter:
      count: 1
      match:
        alert.signature_id: 1000507
        alert.category: Cryptocurrency mining
        flow.src_ip: 192.0.2.7
  # And nothing else.
  - filter:
      count: 7
      match:
        event_type: alert
