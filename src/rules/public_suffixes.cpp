#include "rules/public_suffixes.h"

#include <libpsl.h>

#include "base/error.h"

namespace hornbill {

PublicSuffixes load_public_suffixes(const std::string& path) {
    const PublicSuffixes list{path.empty() ? psl_latest(nullptr) : psl_load_file(path.c_str()),
                              psl_free};
    if (!list || psl_suffix_count(list.get()) == 0)
        throw Error{"public-suffix-file: cannot read a list of suffixes from '{}'", path};
    return list;
}

}  // namespace hornbill
