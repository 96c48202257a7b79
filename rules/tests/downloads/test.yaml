args:
  - -S ../../*.rules

checks:
  - filter:
      count: 1
      match:
        alert.signature_id: 1000301
        alert.category: Other activity
        flow.src_ip: 192.0.2.1
  # A disguised executable is an executable too.
  - filter:
      count: 1
      match:
        alert.signature_id: 1000301
        alert.category: Other activity
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000302
        alert.category: Trojan or other malware activity
        flow.src_ip: 192.0.2.2
  - filter:
      count: 1
      match:
        alert.signature_id: 1000303
        alert.category: Other activity
        flow.src_ip: 192.0.2.3
  - filter:
      count: 1
      match:
        alert.signature_id: 1000304
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.4
  - filter:
      count: 1
      match:
        alert.signature_id: 1000305
        alert.category: Trojan or other malware activity
        flow.src_ip: 192.0.2.5
  - filter:
      count: 1
      match:
        alert.signature_id: 1000306
        alert.category: Possibly harmful traffic
        flow.src_ip: 192.0.2.6
  # And nothing else.
  - filter:
      count: 7
      match:
        event_type: alert
