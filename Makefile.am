AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/include -DPCRE2_CODE_UNIT_WIDTH=8 \
    $(REQUIRED_CFLAGS) $(OPTIONAL_CFLAGS) -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS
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

EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md README.md autogen.sh compile_flags.txt debian doc etc \
    examples qa quickstart.sh rules src suricata.yaml
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

include etc/install.am

sources := $(sort $(patsubst $(srcdir)/src/%,%, \
    $(wildcard $(srcdir)/src/*/*.cpp $(srcdir)/src/*/*/*.cpp)))
app_tests = $(filter app/%_test.cpp,$(sources))
engine_tests = $(filter engine/%_test.cpp testing/%,$(sources))
other_tests = $(filter-out $(app_tests) $(engine_tests),$(filter %_test.cpp,$(sources)))
library_sources = $(filter-out %_test.cpp testing/% cli/main.cpp,$(sources))

# The built-in configuration is suricata.yaml itself, and the report's page and the protocols' Lua
# libraries their own files, as string literals.
BUILT_SOURCES = default_config.inc directories.inc $(patsubst $(srcdir)/src/%,%.inc, \
    $(wildcard $(addprefix $(srcdir)/src/commands/report/*.,html css js) $(srcdir)/src/app/*/*.lua))
embed = $(AM_V_GEN)$(MKDIR_P) $(@D) && { printf 'R"embedded('; cat $<; echo ')embedded"'; } >$@
default_config.inc: installed/suricata.yaml
	$(embed)
app/%.inc: src/app/%
	$(embed)
commands/report/%.inc: src/commands/report/%
	$(embed)

# Each folder of src/ is compiled as one unit, which includes its sources. The headers are then read
# once for a folder, and calls within it can be inlined.
library_units = $(patsubst %/,units/%,$(sort $(dir $(library_sources))))
test_units = units/app_test units/engine_test units/other_test
members = $(or $($*s),$(foreach file,$(library_sources),$(if $(filter $*/,$(dir $(file))),$(file))))

noinst_LIBRARIES = libhornbill.a
libhornbill_a_SOURCES =
libhornbill_a_LIBADD = $(addsuffix .o,$(library_units))

# Unit tests stand beside the code that they test.
if HAVE_TESTS
check_PROGRAMS = unit-tests
TESTS = unit-tests
unit_tests_SOURCES =
nodist_EXTRA_unit_tests_SOURCES = is_cxx.cpp
unit_tests_LDADD = $(addsuffix .o,$(test_units)) $(LDADD) $(TEST_LIBS)
unit_tests_DEPENDENCIES = $(addsuffix .o,$(test_units)) libhornbill.a
# Optimising them would take longer than running them does.
%_test.o: override CXXFLAGS += -O0 -U_FORTIFY_SOURCE -fno-lto
endif

include qa/fuzzers/fuzzers.am

all_units = $(library_units) $(test_units)
.PRECIOUS: units/%.cpp
units/%.o: units/%.cpp flags | $(BUILT_SOURCES)
	$(AM_V_CXX)$(CXXCOMPILE) -MMD -MP -c -o $@ $<
units/%.d: ;
-include $(wildcard $(addsuffix .d,$(all_units)))
$(hornbill_OBJECTS): flags
configured_flags = @CXX@ @CXXFLAGS@ $(filter -DHAVE%,$(DEFS))

# A file that is generated on every run is rewritten only if it has changed.
if_changed = >$@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
units/%.cpp: FORCE
	@$(MKDIR_P) $(@D) && printf '#include "%s"  // NOLINT\n' $(members) $(if_changed)
flags: FORCE
	@echo '$(configured_flags)' $(if_changed)
FORCE:

CLEANFILES = $(BUILT_SOURCES) $(configured_files) $(archive_DATA) flags \
    $(foreach kind,cpp o d,$(addsuffix .$(kind),$(all_units)))
.PHONY: units
units: $(BUILT_SOURCES) $(addsuffix .cpp,$(all_units))
