AC_INIT([hornbill], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.cpp])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

own_flags=${CXXFLAGS+yes}
: "${CXXFLAGS=-O2}"
AC_CANONICAL_HOST
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB

AC_ARG_ENABLE([lto],
    [AS_HELP_STRING([--disable-lto], [link in a second, for a program that is a little slower])],
    [], [AS_IF([test "$own_flags" = yes], [enable_lto=no], [enable_lto=yes])])

dnl GCC stops inlining, even the smallest functions, once a unit as large as ours has grown by 40%.
AC_LANG([C++])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !defined __GNUC__ || defined __clang__
#error
#endif]])],
    dnl GCC 12 would load as one vector the fields that it has just stored singly, which stalls.
    [AC_SUBST([UNIT_CXXFLAGS],
         ["--param=inline-unit-growth=200 -fno-tree-slp-vectorize -Wno-subobject-linkage"])
     AS_IF([test "$enable_lto" = yes], [CXXFLAGS="$CXXFLAGS -flto=auto"])],
    dnl libstdc++ 12's stable_sort calls a function that it has deprecated, which only Clang reports.
    [AC_SUBST([UNIT_CXXFLAGS], [-Wno-deprecated-declarations])])

PKG_CHECK_MODULES([REQUIRED],
    [fmt hwloc jansson libarchive libbrotlidec libidn2 libisal liblzma libmagic libmaxminddb dnl
     libnghttp2 libpcap libpcre2-8 libpsl libzstd nettle yaml-0.1])
dnl libnet has no pkg-config file before version 1.2.
AC_SEARCH_LIBS([libnet_init], [net], [], [AC_MSG_ERROR([libnet is required])])

AC_ARG_WITH([linux],
    [AS_HELP_STRING([--without-linux], [leave out AF_PACKET, NFQUEUE and all else that only Linux has])],
    [], [AS_CASE([$host_os], [linux*], [with_linux=yes], [with_linux=no])])
AS_IF([test "$with_linux" = yes],
    [AC_DEFINE([HAVE_LINUX])], [with_nfqueue=no with_systemd=no with_capng=no])

dnl HB_OPTIONAL(name, MACRO, modules, help): used if it is there, unless --without-name is given.
AC_DEFUN([HB_OPTIONAL],
    [AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [$4])], [], [with_$1=check])
     AS_IF([test "$with_$1" != no],
        [PKG_CHECK_MODULES([$2], [$3],
            [with_$1=yes
             AC_DEFINE([HAVE_$2])
             OPTIONAL_CFLAGS="$OPTIONAL_CFLAGS $$2_CFLAGS"
             OPTIONAL_LIBS="$OPTIONAL_LIBS $$2_LIBS"],
            [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$$2_PKG_ERRORS])])
             with_$1=no])])])
HB_OPTIONAL([nfqueue], [NFQUEUE], [libnetfilter_queue libmnl], [leave out -q])
dnl Lua's C++ build raises its errors as exceptions, and so runs our destructors.
HB_OPTIONAL([lua], [LUA], [lua5.4-c++], [leave out scripts in rules and outputs])
HB_OPTIONAL([systemd], [SYSTEMD], [libsystemd], [do not tell systemd when the sensor is ready])
HB_OPTIONAL([capng], [CAP_NG], [libcap-ng], [keep no capability after --user])
HB_OPTIONAL([redis], [REDIS], [hiredis], [leave out filetype: redis])
HB_OPTIONAL([metrics], [METRICS], [prometheus-cpp-core], [leave out metrics.listen])
dnl CivetWeb, which comes with prometheus-cpp, has no pkg-config file.
AS_IF([test "$with_metrics" = yes],
    [AC_SEARCH_LIBS([mg_response_header_start], [civetweb], [],
        [AC_MSG_ERROR([metrics need CivetWeb; install it, or give --without-metrics])])])
AC_SUBST([OPTIONAL_CFLAGS])
AC_SUBST([OPTIONAL_LIBS])

PKG_CHECK_MODULES([TEST], [gmock gtest_main libbrotlienc zlib], [have_tests=yes], [have_tests=no])
AM_CONDITIONAL([HAVE_TESTS], [test "$have_tests" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])], [], [enable_werror=no])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_ARG_ENABLE([fuzzers],
    [AS_HELP_STRING([--enable-fuzzers], [build with ASan and UBSan, and add the fuzzer (needs Clang)])],
    [], [enable_fuzzers=no])
AS_IF([test "$enable_fuzzers" = yes],
    [AC_DEFINE([HORNBILL_SCRIBBLE])
     CXXFLAGS="$CXXFLAGS -U_FORTIFY_SOURCE -fno-omit-frame-pointer -fno-sanitize-recover=all"
     CXXFLAGS="$CXXFLAGS -fsanitize=address,undefined,fuzzer-no-link"])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_ARG_ENABLE([suricata-link],
    [AS_HELP_STRING([--enable-suricata-link], [install a link named suricata, unless there is one])],
    [], [enable_suricata_link=no])
AM_CONDITIONAL([SURICATA_LINK], [test "$enable_suricata_link" = yes])

dnl Installed for the whole system, it shares /etc/suricata and /var/lib/suricata with Suricata's tools.
AS_CASE([$prefix], [NONE | /usr | /usr/local],
    [AS_IF([test "$sysconfdir" = '${prefix}/etc'], [sysconfdir=/etc])
     AS_IF([test "$localstatedir" = '${prefix}/var'], [localstatedir=/var])])

AC_CONFIG_FILES([Makefile installed/hornbill.pc:etc/hornbill.pc.in])
AC_OUTPUT

AC_MSG_NOTICE([

  hornbill $PACKAGE_VERSION
  compiler:              $CXX $CXXFLAGS
  prefix:                $prefix
  configuration:         $sysconfdir/suricata
  link named suricata:   $enable_suricata_link
  AF_PACKET:             $with_linux
  NFQUEUE:               $with_nfqueue
  Lua:                   $with_lua
  systemd readiness:     $with_systemd
  libcap-ng:             $with_capng
  Redis:                 $with_redis
  metrics:               $with_metrics
  unit tests:            $have_tests
  warnings as errors:    $enable_werror
])
