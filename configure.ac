AC_INIT([hornbill], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.cpp])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

: "${CXXFLAGS=-O2}"
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([REQUIRED],
    [fmt hwloc jansson libarchive libbrotlidec libisal liblzma libmaxminddb libpcap libpcre2-8 libpsl nettle yaml-0.1])

AC_ARG_WITH([vectorscan],
    [AS_HELP_STRING([--without-vectorscan], [use the portable prefilter even if libhs is there])],
    [], [with_vectorscan=check])
AS_IF([test "$with_vectorscan" != no],
    [PKG_CHECK_MODULES([VECTORSCAN], [libhs],
        [with_vectorscan=yes
         AC_DEFINE([HAVE_VECTORSCAN])],
        [AS_IF([test "$with_vectorscan" = yes], [AC_MSG_ERROR([$VECTORSCAN_PKG_ERRORS])])
         with_vectorscan=no])])

PKG_CHECK_MODULES([TEST], [gmock gtest_main], [have_tests=yes], [have_tests=no])
AM_CONDITIONAL([HAVE_TESTS], [test "$have_tests" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])], [], [enable_werror=no])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([

  hornbill $PACKAGE_VERSION
  compiler:              $CXX $CXXFLAGS
  prefix:                $prefix
  Vectorscan prefilter:  $with_vectorscan
  unit tests:            $have_tests
  warnings as errors:    $enable_werror
])
