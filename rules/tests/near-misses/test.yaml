args:
  - -S ../../*.rules

checks:
  - filter:
      count: 0
      match:
        event_type: alert
  # The traffic was understood.
  - filter:
      count: 14
      match:
        event_type: http
  - filter:
      count: 242
      match:
        event_type: dns
  - filter:
      count: 1
      match:
        event_type: tls
