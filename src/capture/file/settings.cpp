#include "capture/file/file_source.h"

namespace hornbill {
namespace {

constexpr auto file_source_table = table_of<FileSourceOptions>({
    {"bpf-filter", as::text<&FileSourceOptions::filter>, "", "Which packets are read"},
    {"pcap-file.recursive", as::flag<&FileSourceOptions::recursive>, "no",
     "Read a directory's subdirectories too"},
    {"pcap-file.delete-when-done", as::flag<&FileSourceOptions::delete_when_done>, "no",
     "Delete each file that has been read whole"},
    {"pcap-file.continuous", as::flag<&FileSourceOptions::continuous>, "no",
     "Keep reading the files that appear in a directory"},
    {"pcap-file.delay", as::seconds<&FileSourceOptions::delay>, "30",
     "How long such a file must have been left alone"},
    {"pcap-file.poll-interval", as::seconds<&FileSourceOptions::poll_interval>, "5",
     "How often the directory is listed"},
    {"pcap-file.buffer-size", as::no_effect, "", "Files are read in large blocks"},
    {"pcap-file.tenant-id", as::unsafe("none"), "", "Run an engine for each tenant"},
});

}  // namespace

constinit const SettingRows file_source_rows = file_source_table;

FileSourceOptions file_source_settings(const Setting& config) {
    return file_source_table.read(config);
}

}  // namespace hornbill
