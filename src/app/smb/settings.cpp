#include "app/smb/settings.h"

#include "app/dcerpc/call.h"

namespace hornbill::smb {
namespace {

constexpr std::uint32_t minimal_inspect_size = 32768;

Settings::Transfers read_transfers(const Setting& section, const std::string& verb) {
    const ChunkedFile::Limits usual;
    return {.largest_chunk = section["max-" + verb + "-size"].size(std::uint64_t{16} << 20U),
            .queue = {.bytes = section["max-" + verb + "-queue-size"].size(usual.bytes),
                      .chunks = section["max-" + verb + "-queue-cnt"].size(usual.chunks)}};
}

std::size_t read_capacity(const Setting& setting, std::size_t fallback) {
    const std::size_t capacity = setting.integer(fallback);
    if (capacity == 0) setting.refuse("it must be more than 0");
    return capacity;
}

}  // namespace

Settings::Settings(const Setting& section, const Demand& demand)
    : transfers{read_transfers(section, "write"), read_transfers(section, "read")},
      files{demand.file_settings(minimal_inspect_size)},
      rules_read_calls{demand.uses("dcerpc.iface") || demand.uses("dcerpc.opnum") ||
                       demand.uses("dcerpc.stub_data")},
      stream_depth{section["stream-depth"].size(0)},
      largest_stub{dcerpc::read_largest_stub(section["dcerpc"])},
      most_transactions{read_capacity(section["max-tx"], 1024)},
      most_open_files{read_capacity(section["max-guid-cache-size"], 1024)},
      most_trees{read_capacity(section["max-tree-cache-size"], 512)},
      most_reads{read_capacity(section["max-read-offset-cache-size"], 128)},
      most_requests{read_capacity(section["max-session-cache-size"], 512)},
      most_partial_pdus{read_capacity(section["max-dcerpc-frag-cache-size"], 128)} {}

}  // namespace hornbill::smb
