#include "detect/vector_scanner.h"

#include "base/encoding.h"
#include "base/error.h"

#ifdef HAVE_VECTORSCAN
#include <hs.h>
#endif

namespace hornbill {

#ifdef HAVE_VECTORSCAN

bool VectorScanner::is_available() { return hs_valid_platform() == HS_SUCCESS; }

// The library's own interface for literals mishandles some, so they are spelt as expressions.
VectorScanner::VectorScanner(std::span<const Literal> literals,
                             std::span<const std::uint32_t> members) {
    // A longer literal would filter no better, and takes longer to compile.
    constexpr std::size_t longest = 32;
    std::vector<ByteBuffer> spellings(members.size());
    std::vector<const char*> expressions;
    std::vector<unsigned> flags;
    for (const std::uint32_t index : members) {
        ByteBuffer& spelling = spellings[expressions.size()];
        for (const char& byte : last(literals[index].text, longest)) {
            spelling.append("\\x");
            append_hex(spelling, {&byte, 1});
        }
        spelling.append('\0');
        expressions.push_back(spelling.view().data());
        flags.push_back(HS_FLAG_SINGLEMATCH | (literals[index].nocase ? HS_FLAG_CASELESS : 0U));
    }
    hs_database_t* database = nullptr;
    hs_compile_error_t* error = nullptr;
    if (hs_compile_multi(expressions.data(), flags.data(), members.data(),
                         static_cast<unsigned>(members.size()), HS_MODE_BLOCK, nullptr, &database,
                         &error) != HS_SUCCESS) {
        const std::unique_ptr<hs_compile_error_t, hs_error_t (*)(hs_compile_error_t*)> owned{
            error, hs_free_compile_error};
        throw Error{"cannot compile the prefilter: {}", error->message};
    }
    database_ = {database, hs_free_database};
}

void VectorScanner::prepare(Scratch& scratch) const {
    if (!scratch)
        scratch = {new hs_scratch* {}, [](hs_scratch** space) {
                       hs_free_scratch(*std::unique_ptr<hs_scratch*>{space});
                   }};
    if (hs_alloc_scratch(database_.get(), scratch.get()) != HS_SUCCESS) throw std::bad_alloc{};
}

void VectorScanner::scan(Bytes bytes, const Scratch& scratch,
                         std::vector<std::uint32_t>& found) const {
    const auto on_match = [](unsigned index, unsigned long long, unsigned long long, unsigned,
                             void* context) {
        static_cast<std::vector<std::uint32_t>*>(context)->push_back(index);
        return 0;
    };
    const hs_error_t status =
        hs_scan(database_.get(), bytes.data(), static_cast<unsigned>(bytes.size()), 0, *scratch,
                on_match, &found);
    if (status != HS_SUCCESS) throw Error{"the prefilter failed with error {}", status};
}

#else

bool VectorScanner::is_available() { return false; }
VectorScanner::VectorScanner(std::span<const Literal>, std::span<const std::uint32_t>) {}
void VectorScanner::prepare(Scratch&) const {}
void VectorScanner::scan(Bytes, const Scratch&, std::vector<std::uint32_t>&) const {}

#endif

}  // namespace hornbill
