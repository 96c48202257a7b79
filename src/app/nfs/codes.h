// The names that logs give to the numbers of NFS and ONC RPC.
#pragma once

#include <array>

#include "protocol/comparison.h"

namespace hornbill::nfs {

// RFC 1094, section 2.2.
inline constexpr auto version2_procedure_names = std::to_array<NamedValue>({
    {"NULL", 0},
    {"GETATTR", 1},
    {"SETATTR", 2},
    {"ROOT", 3},
    {"LOOKUP", 4},
    {"READLINK", 5},
    {"READ", 6},
    {"WRITECACHE", 7},
    {"WRITE", 8},
    {"CREATE", 9},
    {"REMOVE", 10},
    {"RENAME", 11},
    {"LINK", 12},
    {"SYMLINK", 13},
    {"MKDIR", 14},
    {"RMDIR", 15},
    {"READDIR", 16},
    {"STATFS", 17},
});

// RFC 1813, section 3.
inline constexpr auto version3_procedure_names = std::to_array<NamedValue>({
    {"NULL", 0},      {"GETATTR", 1},  {"SETATTR", 2},      {"LOOKUP", 3},  {"ACCESS", 4},
    {"READLINK", 5},  {"READ", 6},     {"WRITE", 7},        {"CREATE", 8},  {"MKDIR", 9},
    {"SYMLINK", 10},  {"MKNOD", 11},   {"REMOVE", 12},      {"RMDIR", 13},  {"RENAME", 14},
    {"LINK", 15},     {"READDIR", 16}, {"READDIRPLUS", 17}, {"FSSTAT", 18}, {"FSINFO", 19},
    {"PATHCONF", 20}, {"COMMIT", 21},
});

// Only these operations make transactions.
inline constexpr auto version4_operation_names = std::to_array<NamedValue>({
    {"CREATE", 6},
    {"READ", 25},
    {"REMOVE", 28},
    {"WRITE", 38},
});

// RFC 1813, section 2.6. The other versions use the same numbers.
inline constexpr auto status_names = std::to_array<NamedValue>({
    {"OK", 0},
    {"ERR_PERM", 1},
    {"ERR_NOENT", 2},
    {"ERR_IO", 5},
    {"ERR_NXIO", 6},
    {"ERR_ACCES", 13},
    {"ERR_EXIST", 17},
    {"ERR_XDEV", 18},
    {"ERR_NODEV", 19},
    {"ERR_NOTDIR", 20},
    {"ERR_ISDIR", 21},
    {"ERR_INVAL", 22},
    {"ERR_FBIG", 27},
    {"ERR_NOSPC", 28},
    {"ERR_ROFS", 30},
    {"ERR_MLINK", 31},
    {"ERR_NAMETOOLONG", 63},
    {"ERR_NOTEMPTY", 66},
    {"ERR_DQUOT", 69},
    {"ERR_STALE", 70},
    {"ERR_REMOTE", 71},
    {"ERR_BADHANDLE", 10001},
    {"ERR_NOT_SYNC", 10002},
    {"ERR_BAD_COOKIE", 10003},
    {"ERR_NOTSUPP", 10004},
    {"ERR_TOOSMALL", 10005},
    {"ERR_SERVERFAULT", 10006},
    {"ERR_BADTYPE", 10007},
    {"ERR_JUKEBOX", 10008},
});

// RFC 5531, section 8.2.
inline constexpr auto flavor_names = std::to_array<NamedValue>({
    {"NULL", 0},
    {"UNIX", 1},
    {"SHORT", 2},
    {"DH", 3},
    {"KERB", 4},
    {"RSA", 5},
    {"GSS", 6},
});

}  // namespace hornbill::nfs
