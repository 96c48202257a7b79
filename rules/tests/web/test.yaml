args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000001
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.1
  - filter:
      count: 1
      match:
        alert.signature_id: 1000002
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000003
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000004
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000005
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000006
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.6
  - filter:
      count: 1
      match:
        alert.signature_id: 1000007
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.7
  - filter:
      count: 1
      match:
        alert.signature_id: 1000008
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.8
  - filter:
      count: 1
      match:
        alert.signature_id: 1000009
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.9
  - filter:
      count: 1
      match:
        alert.signature_id: 1000010
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.10
  - filter:
      count: 1
      match:
        alert.signature_id: 1000011
        alert.category: Attack on a web application
        flow.src_ip: 192.0.2.11
  - filter:
      count: 1
      match:
        alert.signature_id: 1000012
        alert.category: Reconnaissance attempt
        flow.src_ip: 192.0.2.12
  - filter:
      count: 1
      match:
        alert.signature_id: 1000013
        alert.category: Information disclosed
        flow.src_ip: 192.0.2.13
  - filter:
      count: 1
      match:
        alert.signature_id: 1000014
        alert.category: Information disclosed
        flow.src_ip: 192.0.2.14
  # And nothing else.
  - filter:
      count: 14
      match:
        event_type: alert
