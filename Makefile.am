AM_CPPFLAGS = -I$(srcdir)/src -DPCRE2_CODE_UNIT_WIDTH=8 $(REQUIRED_CFLAGS) $(VECTORSCAN_CFLAGS) \
    -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS
AM_CXXFLAGS = -std=c++20 -pthread -fPIE -fstack-protector-strong -fstack-clash-protection \
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wno-missing-field-initializers
AM_LDFLAGS = -pie -Wl,-z,relro,-z,now
ARFLAGS = cr
LDADD = libhornbill.a $(REQUIRED_LIBS) $(VECTORSCAN_LIBS)
if WERROR
AM_CXXFLAGS += -Werror
endif

bin_PROGRAMS = hornbill
hornbill_SOURCES = src/cli/main.cpp

EXTRA_DIST = CHANGELOG.md README.md autogen.sh doc qa quickstart.sh rules suricata.yaml

# The built-in configuration is suricata.yaml itself, as a string literal.
BUILT_SOURCES = default_config.inc
CLEANFILES = default_config.inc
default_config.inc: suricata.yaml
	$(AM_V_GEN){ printf 'R"yaml('; cat $(srcdir)/suricata.yaml; echo ')yaml"'; } >$@

noinst_LIBRARIES = libhornbill.a
libhornbill_a_SOURCES =

libhornbill_a_SOURCES += \
    src/base/address.cpp src/base/address.h src/base/ber.cpp src/base/ber.h \
    src/base/byte_buffer.cpp src/base/byte_buffer.h src/base/bytes.h src/base/cursor.h \
    src/base/direction.h src/base/encoding.cpp src/base/encoding.h src/base/error.h \
    src/base/file.cpp src/base/file.h src/base/hash.h src/base/inflate.cpp src/base/inflate.h \
    src/base/interval_set.h src/base/ip_protocols.cpp src/base/ip_protocols.h src/base/json.cpp \
    src/base/json.h src/base/log.cpp src/base/log.h src/base/milestone.h src/base/named.h \
    src/base/parallel.h src/base/pool.cpp src/base/pool.h src/base/stats.cpp src/base/stats.h \
    src/base/text.cpp src/base/text.h src/base/time.cpp src/base/time.h

libhornbill_a_SOURCES += \
    src/config/config.cpp src/config/config.h src/config/setting.cpp src/config/setting.h \
    src/config/variables.cpp src/config/variables.h src/config/yaml_loader.cpp \
    src/config/yaml_loader.h

libhornbill_a_SOURCES += \
    src/decode/checksum.cpp src/decode/checksum.h src/decode/decoder.cpp src/decode/decoder.h \
    src/decode/defragmenter.cpp src/decode/defragmenter.h src/decode/events.h \
    src/decode/fragment_map.cpp src/decode/fragment_map.h src/decode/headers.h \
    src/decode/host_policy.cpp src/decode/host_policy.h src/decode/icmp.cpp src/decode/ipv4.cpp \
    src/decode/ipv6.cpp src/decode/layer.cpp src/decode/layer.h src/decode/link.cpp \
    src/decode/packet.h src/decode/ppp.cpp src/decode/prefix_map.cpp src/decode/prefix_map.h \
    src/decode/splitter.cpp src/decode/splitter.h src/decode/tags.cpp src/decode/transport.cpp \
    src/decode/tunnels.cpp src/decode/wireless.cpp

libhornbill_a_SOURCES += \
    src/capture/capture_file.cpp src/capture/capture_file.h src/capture/file_source.cpp \
    src/capture/file_source.h src/capture/filter.cpp src/capture/filter.h src/capture/framing.h \
    src/capture/input.cpp src/capture/input.h src/capture/pcap.cpp src/capture/pcapng.cpp \
    src/capture/source.h

libhornbill_a_SOURCES += \
    src/flow/capture_clock.h src/flow/exception_policy.cpp src/flow/exception_policy.h \
    src/flow/flow.cpp src/flow/flow.h src/flow/flow_key.cpp src/flow/flow_key.h \
    src/flow/flow_table.h src/flow/settings.cpp src/flow/settings.h src/flow/verdict.h

libhornbill_a_SOURCES += \
    src/stream/events.h src/stream/reassembler.cpp src/stream/reassembler.h \
    src/stream/sequence.h src/stream/settings.cpp src/stream/settings.h \
    src/stream/tcp_handshake.cpp src/stream/tcp_session.cpp src/stream/tcp_session.h \
    src/stream/tcp_stream.cpp src/stream/tcp_stream.h src/stream/tcp_teardown.cpp \
    src/stream/tcp_tracker.cpp src/stream/tcp_tracker.h

libhornbill_a_SOURCES += \
    src/inspect/body.cpp src/inspect/body.h src/inspect/comparison.cpp src/inspect/comparison.h \
    src/inspect/flow_variables.h src/inspect/keyword.cpp src/inspect/keyword.h \
    src/inspect/parser.cpp src/inspect/parser.h src/inspect/protocol.h \
    src/inspect/protocol_list.cpp src/inspect/protocol_list.h src/inspect/record.h \
    src/inspect/subject.h src/inspect/transaction.h

libhornbill_a_SOURCES += \
    src/rules/arguments.cpp src/rules/arguments.h src/rules/buffer.h src/rules/byte_keywords.cpp \
    src/rules/content_keywords.cpp src/rules/countries.cpp src/rules/countries.h \
    src/rules/dataset.cpp src/rules/dataset.h src/rules/event_keywords.cpp \
    src/rules/flow_keywords.cpp src/rules/header_keywords.cpp src/rules/list_keywords.cpp \
    src/rules/loader.cpp src/rules/loader.h src/rules/meta_keywords.cpp src/rules/regex.cpp \
    src/rules/regex.h src/rules/reputation.cpp src/rules/reputation.h src/rules/requirements.cpp \
    src/rules/requirements.h src/rules/rule.h src/rules/rule_builder.cpp \
    src/rules/rule_builder.h src/rules/rule_checks.cpp src/rules/rule_context.cpp \
    src/rules/rule_context.h src/rules/rule_file.cpp src/rules/rule_file.h \
    src/rules/rule_parser.cpp src/rules/rule_parser.h src/rules/steps.cpp src/rules/steps.h \
    src/rules/thresholds.cpp src/rules/thresholds.h src/rules/transforms.cpp \
    src/rules/transforms.h src/rules/variable_keywords.cpp src/rules/vocabulary.cpp \
    src/rules/vocabulary.h

libhornbill_a_SOURCES += \
    src/detect/alert_queue.cpp src/detect/alert_queue.h src/detect/anchor_table.cpp \
    src/detect/anchor_table.h src/detect/candidates.h src/detect/counters.h \
    src/detect/detector.cpp src/detect/detector.h src/detect/find.cpp src/detect/find.h \
    src/detect/findings.h src/detect/gate.cpp src/detect/gate.h src/detect/gram_table.cpp \
    src/detect/gram_table.h src/detect/host_state.cpp src/detect/host_state.h \
    src/detect/literal.cpp src/detect/literal.h src/detect/prefilter.cpp src/detect/prefilter.h \
    src/detect/rule_index.cpp src/detect/rule_index.h src/detect/rule_order.cpp \
    src/detect/rule_order.h src/detect/ruleset.cpp src/detect/ruleset.h \
    src/detect/simple_steps.cpp src/detect/step_matcher.cpp src/detect/step_matcher.h \
    src/detect/transaction_detection.cpp src/detect/vector_scanner.cpp \
    src/detect/vector_scanner.h src/detect/view_cache.cpp src/detect/view_cache.h

libhornbill_a_SOURCES += \
    src/output/alert_record.cpp src/output/drop_record.cpp src/output/eve_fields.cpp \
    src/output/eve_fields.h src/output/event_buffer.h src/output/fast_log.cpp \
    src/output/flow_record.cpp src/output/log_writer.cpp src/output/log_writer.h \
    src/output/reporter.cpp src/output/reporter.h src/output/settings.cpp src/output/settings.h \
    src/output/stats_record.cpp src/output/stats_record.h

libhornbill_a_SOURCES += \
    src/app/protocols.cpp src/app/protocols.h

libhornbill_a_SOURCES += \
    src/app/dns/buffers.h src/app/dns/codes.h src/app/dns/eve.cpp src/app/dns/eve.h \
    src/app/dns/message.cpp src/app/dns/message.h src/app/dns/message_builder.h \
    src/app/dns/parser.cpp src/app/dns/parser.h src/app/dns/protocol.cpp src/app/dns/protocol.h \
    src/app/dns/record_json.cpp src/app/dns/record_json.h src/app/dns/transaction.h

libhornbill_a_SOURCES += \
    src/app/http/best_fit.cpp src/app/http/best_fit.h src/app/http/body_writer.cpp \
    src/app/http/body_writer.h src/app/http/codec.cpp src/app/http/codec.h \
    src/app/http/content_decoder.cpp src/app/http/content_decoder.h src/app/http/events.h \
    src/app/http/exchange.h src/app/http/field_reader.cpp src/app/http/field_reader.h \
    src/app/http/files.cpp src/app/http/files.h src/app/http/head.cpp src/app/http/head.h \
    src/app/http/keywords.cpp src/app/http/keywords.h src/app/http/message_reader.cpp \
    src/app/http/message_reader.h src/app/http/multipart.cpp src/app/http/multipart.h \
    src/app/http/protocol.cpp src/app/http/protocol.h src/app/http/record.cpp \
    src/app/http/record.h src/app/http/request_reader.cpp src/app/http/request_reader.h \
    src/app/http/response_reader.cpp src/app/http/response_reader.h src/app/http/settings.cpp \
    src/app/http/settings.h src/app/http/syntax.cpp src/app/http/syntax.h \
    src/app/http/target.cpp src/app/http/target.h src/app/http/uri.cpp src/app/http/uri.h

libhornbill_a_SOURCES += \
    src/app/mdns/eve.cpp src/app/mdns/eve.h src/app/mdns/protocol.cpp src/app/mdns/protocol.h

libhornbill_a_SOURCES += \
    src/app/tls/byte_list.h src/app/tls/certificate.cpp src/app/tls/certificate.h \
    src/app/tls/date.cpp src/app/tls/date.h src/app/tls/eve.cpp src/app/tls/eve.h \
    src/app/tls/events.h src/app/tls/fingerprint.cpp src/app/tls/fingerprint.h \
    src/app/tls/handshake.cpp src/app/tls/handshake.h src/app/tls/handshake_builder.h \
    src/app/tls/heartbeat.h src/app/tls/hello.cpp src/app/tls/hello.h src/app/tls/keywords.cpp \
    src/app/tls/keywords.h src/app/tls/parser.cpp src/app/tls/parser.h src/app/tls/protocol.cpp \
    src/app/tls/protocol.h src/app/tls/recognition.cpp src/app/tls/recognition.h \
    src/app/tls/record.h src/app/tls/session.h src/app/tls/ssl2.cpp src/app/tls/ssl2.h \
    src/app/tls/version.cpp src/app/tls/version.h src/app/tls/x509_name.cpp \
    src/app/tls/x509_name.h

libhornbill_a_SOURCES += \
    src/engine/app_layer.cpp src/engine/app_layer.h src/engine/app_recognition.cpp \
    src/engine/batch.h src/engine/blueprint.cpp src/engine/blueprint.h src/engine/cpu_list.cpp \
    src/engine/cpu_list.h src/engine/cpu_quota.cpp src/engine/cpu_quota.h src/engine/crew.cpp \
    src/engine/crew.h src/engine/enforcer.cpp src/engine/enforcer.h src/engine/layout.cpp \
    src/engine/layout.h src/engine/machine.cpp src/engine/machine.h src/engine/pipeline.cpp \
    src/engine/pipeline.h src/engine/placement.cpp src/engine/placement.h src/engine/reader.cpp \
    src/engine/reader.h src/engine/recogniser.cpp src/engine/recogniser.h \
    src/engine/thread_meter.h src/engine/threading.cpp src/engine/threading.h \
    src/engine/topology.cpp src/engine/topology.h src/engine/tracked_flow.h \
    src/engine/worker.cpp src/engine/worker.h src/engine/worker_flows.cpp

libhornbill_a_SOURCES += \
    src/cli/inspect.cpp src/cli/inspect.h src/cli/keyword_list.cpp src/cli/keyword_list.h \
    src/cli/layout_view.cpp src/cli/layout_view.h src/cli/messages.cpp src/cli/messages.h \
    src/cli/options.cpp src/cli/options.h src/cli/run.cpp src/cli/run.h src/cli/setup.cpp \
    src/cli/setup.h src/cli/stop_signals.cpp src/cli/stop_signals.h src/cli/tune.cpp \
    src/cli/tune.h src/cli/tune_chart.cpp src/cli/tune_chart.h src/cli/tune_contenders.cpp \
    src/cli/tune_contenders.h src/cli/tune_report.cpp src/cli/tune_report.h \
    src/cli/tune_scores.cpp src/cli/tune_scores.h src/cli/tune_trial.cpp src/cli/tune_trial.h

# Unit tests stand beside the code that they test.
if HAVE_TESTS
check_PROGRAMS = unit-tests
TESTS = unit-tests
unit_tests_LDADD = $(LDADD) $(TEST_LIBS)
# Optimising them would take longer than running them does.
%_test.$(OBJEXT): override CXXFLAGS += -O0 -U_FORTIFY_SOURCE
unit_tests_SOURCES =
unit_tests_SOURCES += \
    src/base/base_test.cpp src/base/test_support.h
unit_tests_SOURCES += \
    src/config/config_test.cpp
unit_tests_SOURCES += \
    src/decode/decoder_test.cpp src/decode/packet_builder.h src/decode/splitter_test.cpp
unit_tests_SOURCES += \
    src/capture/file_source_test.cpp
unit_tests_SOURCES += \
    src/flow/flow_table_test.cpp
unit_tests_SOURCES += \
    src/stream/reassembler_test.cpp
unit_tests_SOURCES += \
    src/inspect/parser_rig.h
unit_tests_SOURCES += \
    src/rules/rule_parser_test.cpp
unit_tests_SOURCES += \
    src/detect/step_matcher_test.cpp
unit_tests_SOURCES += \
    src/app/dns/protocol_test.cpp
unit_tests_SOURCES += \
    src/app/http/keywords_test.cpp src/app/http/parser_test.cpp
unit_tests_SOURCES += \
    src/app/mdns/protocol_test.cpp
unit_tests_SOURCES += \
    src/app/tls/certificate_test.cpp src/app/tls/protocol_test.cpp
unit_tests_SOURCES += \
    src/engine/invariance_test.cpp src/engine/keywords_test.cpp src/engine/layout_test.cpp \
    src/engine/output_test.cpp src/engine/state_test.cpp src/engine/tcp_test.cpp \
    src/engine/test_rig.cpp src/engine/test_rig.h src/engine/test_traffic.cpp \
    src/engine/test_traffic.h src/engine/verdict_test.cpp
unit_tests_SOURCES += \
    src/cli/tune_test.cpp
endif
