AM_CPPFLAGS = -I$(srcdir)/src -DPCRE2_CODE_UNIT_WIDTH=8 $(REQUIRED_CFLAGS) $(OPTIONAL_CFLAGS) \
    -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS
AM_CXXFLAGS = -std=c++20 -pthread -fPIE -fstack-protector-strong -fstack-clash-protection \
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wno-missing-field-initializers \
    $(UNIT_CXXFLAGS)
AM_LDFLAGS = -pie -Wl,-z,relro,-z,now
ARFLAGS = cr
LDADD = libhornbill.a $(REQUIRED_LIBS) $(OPTIONAL_LIBS)
if WERROR
AM_CXXFLAGS += -Werror
endif

bin_PROGRAMS = hornbill
hornbill_SOURCES = src/cli/main.cpp

EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md README.md autogen.sh debian doc etc qa quickstart.sh \
    rules src suricata.yaml
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

include etc/install.am

# Each folder of src/ is compiled as one unit, which includes its sources. The headers are then read
# once for a folder, and calls within it can be inlined.
noinst_LIBRARIES = libhornbill.a
nodist_libhornbill_a_SOURCES = \
    units/base.cpp units/config.cpp units/decode.cpp units/capture.cpp units/flow.cpp \
    units/stream.cpp units/inspect.cpp units/rules.cpp units/detect.cpp units/output.cpp \
    units/app.cpp units/engine.cpp units/explain.cpp units/report.cpp units/cli.cpp \
    units/app/common.cpp \
    units/app/bittorrent_dht.cpp \
    units/app/dcerpc.cpp \
    units/app/dhcp.cpp \
    units/app/dns.cpp \
    units/app/ftp.cpp \
    units/app/http.cpp \
    units/app/http2.cpp \
    units/app/ike.cpp \
    units/app/imap.cpp \
    units/app/krb5.cpp \
    units/app/ldap.cpp \
    units/app/mdns.cpp \
    units/app/mqtt.cpp \
    units/app/nfs.cpp \
    units/app/ntp.cpp \
    units/app/pgsql.cpp \
    units/app/pop3.cpp \
    units/app/quic.cpp \
    units/app/rdp.cpp \
    units/app/rfb.cpp \
    units/app/sip.cpp \
    units/app/smb.cpp \
    units/app/smtp.cpp \
    units/app/snmp.cpp \
    units/app/ssh.cpp \
    units/app/telnet.cpp \
    units/app/tftp.cpp \
    units/app/tls.cpp \
    units/app/websocket.cpp

# Unit tests stand beside the code that they test.
if HAVE_TESTS
check_PROGRAMS = unit-tests
TESTS = unit-tests
nodist_unit_tests_SOURCES = units/app_test.cpp units/engine_test.cpp units/other_test.cpp
unit_tests_LDADD = $(LDADD) $(TEST_LIBS)
# Optimising them would take longer than running them does.
%_test.$(OBJEXT): override CXXFLAGS += -O0 -U_FORTIFY_SOURCE
endif

include qa/fuzzers/fuzzers.am

sources = $(sort $(patsubst $(srcdir)/src/%,%,$(wildcard $(1:%=$(srcdir)/src/%))))
app_tests = $(call sources,app/*/*_test.cpp)
engine_tests = $(call sources,engine/*_test.cpp engine/test_*.cpp)
other_tests = $(filter-out $(engine_tests),$(call sources,*/*_test.cpp))
members = $(or $($*s),$(filter-out $(app_tests) $(engine_tests) $(other_tests) cli/main.cpp, \
    $(call sources,$*/*.cpp)))

# A file that is generated on every run is rewritten only if it has changed.
if_changed = >$@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
units/%.cpp: FORCE
	@$(MKDIR_P) $(@D) && printf '#include "%s"  // NOLINT\n' $(members) $(if_changed)
FORCE:

# The built-in configuration is suricata.yaml itself, and the report's page its own files, as string
# literals.
BUILT_SOURCES = default_config.inc directories.inc \
    $(patsubst %,%.inc,$(call sources,report/*.html report/*.css report/*.js))
embed = $(AM_V_GEN)$(MKDIR_P) $(@D) && { printf 'R"embedded('; cat $<; echo ')embedded"'; } >$@
default_config.inc: installed/suricata.yaml
	$(embed)
report/%.inc: src/report/%
	$(embed)
# Automake makes these first only for `all`, not for a target that is named.
$(libhornbill_a_OBJECTS) $(unit_tests_OBJECTS): | $(BUILT_SOURCES)

CLEANFILES = $(BUILT_SOURCES) $(configured_files) \
    $(nodist_libhornbill_a_SOURCES) $(nodist_unit_tests_SOURCES)
.PHONY: units
units: $(CLEANFILES)
