#pragma once

#include <memory>
#include <string>

struct psl_ctx_st;

namespace hornbill {

// The Public Suffix List. Workers only read it.
using PublicSuffixes = std::shared_ptr<const psl_ctx_st>;

// Without a path, the newer of the system's list and the library's own.
PublicSuffixes load_public_suffixes(const std::string& path);

}  // namespace hornbill
