#include "capture/file/file_source.h"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pcap/pcap.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <random>
#include <ranges>

#include "base/error.h"
#include "base/file.h"
#include "base/huge_pages.h"
#include "testing/packet_builder.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

struct Record {
    std::string bytes;
    std::int64_t microseconds = 0;
    std::size_t wire_size = bytes.size();
    LinkType link = LinkType::ethernet;

    bool operator==(const Record&) const = default;
};
using Records = std::vector<Record>;

// Writes the parts of capture files.
struct Format {
    bool big_endian = false;

    std::string number(std::uint64_t value, std::size_t size = 4) const {
        std::string bytes = build::big_endian(value, size);
        if (!big_endian) std::ranges::reverse(bytes);
        return bytes;
    }

    std::string pcap(const Records& records, std::uint32_t magic = 0xa1b2c3d4,
                     unsigned link = 1) const {
        std::string file = number(magic) + number(2, 2) + number(4, 2) + number(0, 8) +
                           number(262144) + number(link);
        for (const Record& record : records) {
            const auto time = static_cast<std::uint64_t>(record.microseconds);
            file += number(time / 1000000) +
                    number(time % 1000000 * (magic == 0xa1b23c4d ? 1000 : 1)) +
                    number(record.bytes.size()) + number(record.wire_size) +
                    std::string(magic == 0xa1b2cd34 ? 8 : 0, '\0') + record.bytes;
        }
        return file;
    }

    std::string block(std::uint32_t type, std::string body) const {
        body.resize((body.size() + 3) / 4 * 4);
        return number(type) + number(body.size() + 12) + body + number(body.size() + 12);
    }
    std::string section() const {
        return block(0x0a0d0d0a,
                     number(0x1a2b3c4d) + number(1, 2) + number(0, 2) + number(UINT64_MAX, 8));
    }
    std::string interface(unsigned link = 1, std::uint8_t resolution = 6, std::uint64_t offset = 0,
                          unsigned snap_length = 0) const {
        return block(1, number(link, 2) + number(0, 2) + number(snap_length) + number(9, 2) +
                            number(1, 2) + build::be32(std::uint32_t{resolution} << 24U) +
                            number(14, 2) + number(8, 2) + number(offset, 8));
    }
    std::string packet(const std::string& bytes, std::uint64_t ticks = 0,
                       std::size_t interface = 0) const {
        return block(6, number(interface) + number(ticks >> 32U) + number(ticks) +
                            number(bytes.size()) + number(bytes.size()) + bytes);
    }
};

Records random_records(std::mt19937& random, std::size_t count, std::size_t max_size) {
    Records records;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string bytes =
            build::be32(random()) + std::string(random() % max_size, static_cast<char>(i));
        records.push_back(
            {bytes, static_cast<std::int64_t>(random()) * 400'000, bytes.size() + (random() % 2)});
    }
    return records;
}

std::string random_pcapng(std::mt19937& random, Format format, const Records& records) {
    constexpr auto resolutions = std::to_array<std::uint8_t>({3, 6, 9, 0x80 + 10, 0x80 + 20});
    std::string file = format.section();
    for (const std::uint8_t resolution : resolutions)
        file += format.interface(1, resolution, random() % 1000);
    for (const Record& record : records) {
        if (random() % 20 == 0) file += format.block(0xbad, std::string(random() % 5000, 'c'));
        file += format.packet(record.bytes, random() * 100, random() % resolutions.size());
    }
    return file;
}

Records read_with_libpcap(const std::string& path) {
    std::array<char, PCAP_ERRBUF_SIZE> message{};
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture{
        pcap_open_offline(path.c_str(), message.data()), pcap_close};
    if (!capture) throw Error{"{}", message.data()};
    Records records;
    pcap_pkthdr* header = nullptr;
    for (const u_char* data = nullptr; pcap_next_ex(capture.get(), &header, &data) == 1;)
        records.push_back({std::string{as_bytes(data, header->caplen)},
                           (header->ts.tv_sec * 1000000) + header->ts.tv_usec, header->len});
    return records;
}

std::string compressed(const std::string& content, int (*add_filter)(archive*)) {
    std::string out(content.size() + 20000, '\0');
    std::size_t size = 0;
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(),
                                                                         archive_write_free};
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry{archive_entry_new(),
                                                                              archive_entry_free};
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    add_filter(writer.get());
    archive_write_set_format_raw(writer.get());
    archive_write_open_memory(writer.get(), out.data(), out.size(), &size);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), content.data(), content.size());
    archive_write_close(writer.get());
    return out.substr(0, size);
}

const std::array filters{archive_write_add_filter_gzip, archive_write_add_filter_zstd,
                         archive_write_add_filter_xz, archive_write_add_filter_bzip2,
                         archive_write_add_filter_lz4};

class CaptureFiles : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_NE(mkdtemp(directory.data()), nullptr);
        messages.listen(Severity::warning,
                        [this](Severity, std::string_view text) { warnings.emplace_back(text); });
    }
    void TearDown() override { fs::remove_all(directory); }

    std::string write(const std::string& content, const std::string& name = "input") const {
        const std::string path = directory + "/" + name;
        fs::create_directories(fs::path{path}.parent_path());
        OpenFile{path, OpenFile::Mode::overwrite}.write(content);
        return path;
    }

    Records read(const FileSourceOptions& options) {
        warnings.clear();
        const std::unique_ptr<Source> source = open_file_source(options, messages);
        Records records;
        for (Block block; source->fill(block);) {
            EXPECT_LE(block.packets.size(), 2048U);
            for (const CapturedPacket& packet : block.packets)
                records.push_back({std::string{packet.bytes},
                                   packet.time.time_since_epoch().count(), packet.wire_size,
                                   packet.link});
        }
        source->note_success();
        return records;
    }
    // As three readers would, which finish out of turn, beside a thread that reads ahead.
    Records read_together(const FileSourceOptions& options,
                          const std::function<void()>& meanwhile = {}) {
        warnings.clear();
        const std::unique_ptr<Source> source = open_file_source(options, messages);
        source->set_pace({.readers = 3,
                          .packets = scale * Pace{}.packets,
                          .bytes = scale * Pace{}.bytes,
                          .idle_threads = 2});
        Records records;
        std::array<Block, 3> blocks;
        from_stretches = pieces_ahead = 0;
        for (bool goes_on = true; goes_on;) {
            for (Block& block : blocks) {
                block.stretch.reset();
                block.packets.clear();
                goes_on = goes_on && source->fill(block);
            }
            for (Block& block : blocks | std::views::reverse)
                if (block.stretch) source->load(block);
            for (Block& block : blocks) {
                if (block.stretch) source->confirm(block);
                if (block.stretch) from_stretches += block.packets.size();
                for (const CapturedPacket& packet : block.packets)
                    records.push_back({std::string{packet.bytes},
                                       packet.time.time_since_epoch().count(), packet.wire_size,
                                       packet.link});
            }
            if (source->read_ahead()) ++pieces_ahead;
            if (meanwhile) meanwhile();
        }
        has_huge_pages = blocks.front().storage.memory() == huge_page_memory();
        source->note_success();
        return records;
    }
    // The first packets that a watch gives.
    static std::string next_packets(Source& source) {
        Block block;
        for (int round = 0; round < 40 && block.packets.empty(); ++round) source.fill(block);
        return block.packets.empty() ? "" : std::string{block.packets.front().bytes};
    }
    Records read_content(const std::string& content) { return read({write(content)}); }

    std::string directory = testing::TempDir() + "capture-XXXXXX";
    Messages messages;
    std::vector<std::string> warnings;
    std::size_t scale = 1;  // of the blocks that are read together
    std::size_t from_stretches = 0, pieces_ahead = 0;
    bool has_huge_pages = false;
    std::mt19937 random{1};  // NOLINT(cert-msc51-cpp)
    const Format little{false}, big{true};
};

// About 3 MB, a packet each millisecond.
Records steady_records(const std::string& filling = "x", std::size_t count = 4000) {
    Records records;
    for (std::size_t i = 0; i < count; ++i) {
        std::string bytes = build::be32(i) + std::string(8, 'e') + (i % 3 == 0 ? "\x08\6" : "ee");
        while (bytes.size() < 100 + (i * 37 % 1300)) bytes += filling;
        records.push_back({bytes, 1'700'000'000'000'000 + static_cast<std::int64_t>(i * 1000)});
    }
    return records;
}

TEST_F(CaptureFiles, GiveTheSamePacketsAndWarningsToSeveralReaders) {
    const Records records = steady_records();
    const std::string pcap = little.pcap(records);
    const std::string decoys =
        little.pcap(Records(12, {std::string(14, 'd'), 1'700'000'000'000'000})).substr(24);
    const auto pcapng = [&](const Format& format, const std::string& in_the_middle) {
        std::string file = format.section() + format.interface();
        for (std::size_t i = 0; i < records.size(); ++i)
            file += format.packet(records[i].bytes, i) + (i == 2000 ? in_the_middle : "");
        return file;
    };
    struct Case {
        const char* name;
        std::string content;
        std::size_t least_in_stretches;
        std::string filter{};
    };
    for (const Case& row : std::vector<Case>{
             {"pcap", pcap, 3500},
             {"big-endian, modified", big.pcap(records, 0xa1b2cd34), 3500},
             {"zeros", little.pcap(steady_records({"\0", 1})), 3500},
             {"captures in the packets", little.pcap(steady_records(decoys)), 0},
             {"filtered", pcap, 1100, "arp"},
             {"cut short", pcap.substr(0, pcap.size() - 9), 3000},
             {"damaged", pcap + std::string(16, '\xff') + pcap, 3000},
             {"a huge packet", pcap + little.pcap({{std::string(900'000, 'h')}}).substr(24), 3000},
             {"pcapng", pcapng(big, big.block(4, "names")), 3500},
             {"a frame without a packet", pcapng(big, big.block(0xbad, "custom")), 2500},
             {"a new interface", pcapng(little, little.interface(147) + little.packet("p", 0, 1)),
              2500},
             {"a packet without a time", pcapng(little, little.block(3, little.number(2) + "hi")),
              2500},
         }) {
        SCOPED_TRACE(row.name);
        const FileSourceOptions options{.path = write(row.content), .filter = row.filter};
        const Records expected = read(options);
        const std::vector<std::string> expected_warnings = warnings;
        EXPECT_TRUE(read_together(options) == expected);
        EXPECT_EQ(warnings, expected_warnings);
        EXPECT_GE(from_stretches, row.least_in_stretches);
    }
}

TEST_F(CaptureFiles, GiveTheSamePacketsInTheLongStretchesOfALargePool) {
    Records records = steady_records("x", 20'000);
    records[15'000].bytes.resize(100'000, 'h');
    const std::string path = write(little.pcap(records));
    scale = 8;
    EXPECT_TRUE(read_together({path}) == read({path}));
    EXPECT_GE(from_stretches, 15'000);
}

TEST_F(CaptureFiles, TakeHugePagesOnlyIfTheyFillThem) {
    scale = 8;
    for (const auto& [packets, fills] : {std::pair{2000U, false}, std::pair{30'000U, true}}) {
        const std::string path = write(little.pcap(steady_records("x", packets)));
        EXPECT_TRUE(read_together({path}) == read({path}));
        EXPECT_EQ(has_huge_pages, fills);
    }
}

TEST_F(CaptureFiles, ThatShrinkUnderSeveralReadersAreAnError) {
    const std::string path = write(little.pcap(steady_records()));
    EXPECT_THAT([&] { read_together({path}, [&] { fs::resize_file(path, 1'500'000); }); },
                ThrowsMessage<Error>(HasSubstr("shrank while it was read")));
}

TEST_F(CaptureFiles, ThatAreCompressedAreUnpackedAheadOfTheirTurn) {
    const std::string packed =
        compressed(little.pcap(steady_records()), archive_write_add_filter_gzip);
    write(packed, "all/1");
    write(packed.substr(0, packed.size() / 9), "all/2");
    write(packed, "all/3");
    const Records expected = read({directory + "/all"});
    const std::vector<std::string> expected_warnings = warnings;
    EXPECT_EQ(expected_warnings.size(), 1U);
    EXPECT_TRUE(read_together({directory + "/all"}) == expected);
    EXPECT_EQ(warnings, expected_warnings);
    EXPECT_GT(pieces_ahead, 2U);
}

TEST_F(CaptureFiles, EqualLibpcapWhereItCanReadThem) {
    constexpr auto magics = std::to_array<std::uint32_t>({0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34});
    constexpr auto shapes =
        std::to_array<std::pair<std::size_t, std::size_t>>({{6000, 30}, {800, 1500}, {12, 200000}});
    for (std::size_t round = 0; round < 24; ++round) {
        const Format format{round % 2 == 1};
        const std::size_t kind = round / 2 % 4;
        const auto [count, max_size] = shapes[round / 8];
        const Records records = random_records(random, count, max_size);
        std::string content =
            kind < 3 ? format.pcap(records, magics[kind]) : random_pcapng(random, format, records);
        if (random() % 2 == 0) content.resize(content.size() - (random() % (content.size() / 4)));
        const std::string path = write(content);
        const Records expected = read_with_libpcap(path);
        EXPECT_GT(expected.size(), count / 2);
        EXPECT_TRUE(read({path}) == expected) << "round " << round;
    }
}

TEST_F(CaptureFiles, DatesGoPast2038) {
    const Records records{{"a", 4'000'000'000'000'001}};
    EXPECT_EQ(read_content(little.pcap(records)), records);
}

TEST_F(CaptureFiles, PcapngMixesLinksSectionsAndBlockKinds) {
    const std::string obsolete =
        big.block(2, big.number(0, 8) + big.number(7) + big.number(1) + big.number(1) + "c");
    const Records expected{{"a", 5, 1, LinkType::raw},
                           {"b", 10'000'000},
                           {"c", 7, 1, LinkType::null},
                           {"de", 7, 9, LinkType::null}};
    EXPECT_EQ(
        read_content(little.section() + little.interface(1, 0, 9) + little.interface(101, 9) +
                     little.packet("a", 5999, 1) + little.packet("b", 1) + big.section() +
                     big.interface(0, 6, 0, 2) + obsolete + big.block(3, big.number(9) + "de")),
        expected);
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(CaptureFiles, ACutAnywhereGivesEveryWholePacket) {
    const std::string start = little.section() + little.interface();
    const std::pair<std::string, std::string> formats[] = {
        {little.pcap({}), little.pcap({{"packet"}}).substr(24)}, {start, little.packet("packet")}};
    for (const auto& [header, record] : formats) {
        for (std::size_t size = 0; size <= 2 * record.size(); ++size) {
            EXPECT_EQ(read_content(header + (record + record).substr(0, size)).size(),
                      size / record.size());
            if (size % record.size() == 0) {
                EXPECT_THAT(warnings, IsEmpty());
            } else {
                EXPECT_THAT(warnings, ElementsAre(HasSubstr("input is cut short")));
            }
        }
    }
}

TEST_F(CaptureFiles, DamageIsNamedAfterThePacketsBeforeIt) {
    const std::string pcapng = little.section() + little.interface() + little.packet("a");
    const std::pair<std::string, std::string> rows[] = {
        {little.pcap({{"a"}}) + std::string(16, '\xff'), "a packet claims 4294967295 bytes"},
        {pcapng + std::string(16, '\0'), "a block claims 0 bytes"},
        {pcapng + little.number(6) + little.number(12) + little.number(16), "lengths differ"},
        {pcapng + little.packet("b", 0, 1), "interface 1"},
        {pcapng + little.interface(1, 99), "time resolution"},
        {pcapng + little.block(3, little.number(99)), "a packet claims 99 bytes"},
    };
    for (const auto& [content, cause] : rows) {
        EXPECT_EQ(read_content(content), Records{{"a"}});
        EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("input is damaged after packet 1"),
                                                HasSubstr(cause))));
    }
}

TEST_F(CaptureFiles, WhatIsNoCaptureIsRefusedByName) {
    const std::string tar =
        std::string(1024, '\0').replace(0, 6, "a.pcap").replace(257, 5, "ustar");
    const std::pair<std::string, std::string> rows[] = {
        {"", "input is empty"},
        {"notes", "input is not a pcap or pcapng capture"},
        {little.pcap({}).substr(0, 20), "input ends within its file header"},
        {compressed("notes", archive_write_add_filter_gzip), "input is not a pcap"},
        {"snoop" + std::string(40, '\0'), "a snoop capture; convert it with: editcap"},
        {"GMBU" + std::string(128, '\0'), "a NetMon capture; convert it with: editcap"},
        {little.number(1'700'000'000ULL << 32U, 8) + build::be32(0x02040050) + build::be32(60) +
             std::string(64, 'x'),
         "looks like ERF; convert it with: editcap"},
        {"PK\x03\x04" + std::string(40, '\0'), "a zip archive; unpack it with: unzip"},
        {tar, "a tar archive; unpack it with: tar"},
        {compressed(tar, archive_write_add_filter_gzip), "a tar archive"},
        {compressed(tar, archive_write_add_filter_xz), "a tar archive"},
    };
    for (const auto& row : rows)
        EXPECT_THAT([&] { read_content(row.first); }, ThrowsMessage<Error>(HasSubstr(row.second)));
    EXPECT_THAT([&] { read({directory + "/absent"}); },
                ThrowsMessage<Error>(HasSubstr("absent: No such file")));
}

TEST_F(CaptureFiles, AnUnknownLinkTypeIsReportedOnce) {
    EXPECT_EQ(read_content(little.pcap({{"a"}, {"b"}}, 0xa1b2c3d4, 189)).size(), 2U);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("link type 189")));
}

TEST_F(CaptureFiles, CompressionIsUndone) {
    const Records records = random_records(random, 600, 1000);
    const std::string content = little.pcap(records);
    for (const auto filter : filters) {
        const std::string two_members = compressed(content.substr(0, 200000), filter) +
                                        compressed(content.substr(200000), filter);
        EXPECT_TRUE(read_content(two_members) == records);
        EXPECT_THAT(warnings, IsEmpty());
        EXPECT_GT(read_content(two_members.substr(0, two_members.size() - 30)).size(), 200U);
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("input is")));
    }
}

TEST_F(CaptureFiles, EmptyMembersEndNothing) {
    const Records records = random_records(random, 600, 1000);
    const std::string content = little.pcap(records);
    for (const auto filter : filters) {
        // libarchive writes nothing for an empty lz4 file.
        const std::string empty =
            filter == archive_write_add_filter_lz4
                ? std::string{"\x04\x22\x4d\x18\x64\x40\xa7\0\0\0\0\x05\x5d\xcc\x02", 15}
                : compressed("", filter);
        std::string members = empty;
        for (std::size_t at = 0; at < content.size(); at += 70000)
            members.append(compressed(content.substr(at, 70000), filter))
                .append(empty)
                .append(empty);
        EXPECT_TRUE(read_content(members) == records);
        EXPECT_THAT(warnings, IsEmpty());
    }
}

TEST_F(CaptureFiles, ADamagedLaterMemberIsNamedAndTheFileKept) {
    const std::string content = little.pcap({{"a"}, {"b"}});
    for (const auto filter : filters) {
        const std::string start = compressed(content.substr(0, 41), filter);
        const std::string rest = compressed(content.substr(41), filter);
        for (const std::string& tail :
             {"?" + rest.substr(1), rest.substr(0, 2), rest.substr(0, 5), "some junk" + rest}) {
            const std::string path = write(start + tail);
            try {
                EXPECT_EQ(read({.path = path, .delete_when_done = true}), Records{{"a"}});
                EXPECT_THAT(warnings, ElementsAre(HasSubstr("damaged after packet 1")));
            } catch (const Error& error) {  // a decoder may hold back what came just before
                EXPECT_THAT(error.what(), HasSubstr("decompression failed"));
            }
            EXPECT_TRUE(fs::exists(path));
        }
    }
}

TEST_F(CaptureFiles, OnlyWhatWasReadWholeAndLoggedIsDeleted) {
    const std::string whole = write(little.pcap({{"a", 1}}), "whole");
    const std::string grown = write(little.pcap({{"b", 2}}), "grown");
    const std::string cut = write(little.pcap({{"c", 3}}) + "?", "cut");
    const std::string unknown = write(little.pcap({{"d", 4}}, 0xa1b2c3d4, 189), "unknown");
    const auto source = open_file_source({.path = directory, .delete_when_done = true}, messages);
    Block block;
    for (int file = 0; file < 3; ++file) ASSERT_TRUE(source->fill(block));
    EXPECT_TRUE(fs::exists(whole));
    source->note_logged(1);
    ASSERT_TRUE(source->fill(block));
    EXPECT_FALSE(fs::exists(whole));

    OpenFile{grown, OpenFile::Mode::append}.write("more");
    EXPECT_FALSE(source->fill(block));
    source->note_success();
    EXPECT_TRUE(fs::exists(grown) && fs::exists(cut) && fs::exists(unknown));
    EXPECT_THAT(warnings.back(), HasSubstr("grown has changed"));
}

TEST_F(CaptureFiles, ACutGzipFileGivesEveryWholePacket) {
    const Records records = random_records(random, 3, 100);
    const std::string content = compressed(little.pcap(records), archive_write_add_filter_gzip);
    EXPECT_EQ(read_content(content.substr(0, content.size() - 8)), records);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("after packet 3")));
}

TEST_F(CaptureFiles, APipeHandsOverWhatHasArrived) {
    const std::string path = directory + "/pipe";
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    const std::string content = little.pcap({{"first"}, {"second"}});
    auto opened = std::async(std::launch::async, [&] {
        OpenFile pipe{path, OpenFile::Mode::overwrite};
        pipe.write(first(content, content.size() - 3));
        return pipe;
    });
    const std::unique_ptr<Source> source = open_file_source({path}, messages);
    OpenFile pipe = opened.get();
    Block block;
    ASSERT_TRUE(source->fill(block));
    EXPECT_EQ(block.packets.back().bytes, "first");
    ASSERT_TRUE(source->fill(block));
    EXPECT_THAT(block.packets, IsEmpty());
    pipe.write(last(content, 3));
    ASSERT_TRUE(source->fill(block));
    EXPECT_EQ(block.packets.back().bytes, "second");
    pipe.close();
    EXPECT_FALSE(source->fill(block));
}

TEST_F(CaptureFiles, DirectoriesGoByFirstPacketAndThenByName) {
    EXPECT_THAT([&] { read({directory}); }, ThrowsMessage<Error>(HasSubstr("no capture in")));
    const Record z{"z", 1}, c{"c", 2}, a{"a", 3}, b{"b", 3}, linked{"linked", 4};
    write(little.section() + little.interface() + little.packet("b", 3), "in/b");
    write(little.pcap({a}), "in/a");
    write(little.pcap({c}), "in/deeper/c");
    write(compressed(little.pcap({z}), archive_write_add_filter_zstd), "in/z");
    write("not a capture", "in/notes");
    const std::string in = directory + "/in";
    fs::last_write_time(in + "/z", fs::file_time_type::clock::now() + std::chrono::hours{1});
    fs::create_symlink("z", in + "/latest");
    fs::create_symlink(write(little.pcap({linked}), "elsewhere"), in + "/linked");
    fs::create_directory_symlink(".", in + "/loop");

    EXPECT_EQ(read({in}), (Records{z, a, b, linked}));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("loop"), HasSubstr("notes")));
    EXPECT_EQ(read({.path = in, .recursive = true}), (Records{z, c, a, b, linked}));
}

TEST_F(CaptureFiles, AWatchTakesFutureDatesAndLateLinksInOrder) {
    const auto now = fs::file_time_type::clock::now();
    const std::string in = directory + "/in";
    fs::last_write_time(write(little.pcap({{"ripe", 2}}), "in/a"), now - std::chrono::hours{1});
    fs::last_write_time(write(little.pcap({{"future", 1}}), "in/b"), now + std::chrono::hours{1});
    const auto source = open_file_source(
        {.path = in, .continuous = true, .delay = Seconds{1}, .poll_interval = Seconds{0}},
        messages);
    EXPECT_EQ(next_packets(*source), "future");
    EXPECT_EQ(next_packets(*source), "ripe");

    fs::create_symlink("a", in + "/latest");
    fs::create_symlink("nowhere", in + "/dangling");
    fs::create_symlink(write(little.pcap({{"symbolic", 3}}), "one"), in + "/c");
    EXPECT_EQ(next_packets(*source), "symbolic");
    fs::create_hard_link(write(little.pcap({{"hard", 4}}), "two"), in + "/d");
    EXPECT_EQ(next_packets(*source), "hard");
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("dangling")));
}

TEST_F(CaptureFiles, FiltersApplyToEachLinkType) {
    const std::string wanted = build::udp({}, {});
    const std::string unwanted = build::tcp({}, {});
    const std::string path =
        write(little.section() + little.interface(1) + little.interface(101) +
              little.packet(build::ethernet(unwanted)) + little.packet(build::ethernet(wanted)) +
              little.packet(wanted, 0, 1) + little.packet(unwanted, 0, 1));
    EXPECT_EQ(read({.path = path, .filter = "udp port 53"}),
              (Records{{build::ethernet(wanted)}, {wanted, 0, wanted.size(), LinkType::raw}}));
    EXPECT_EQ(read({.path = path, .filter = "not ip broadcast"}).size(), 4U);
    EXPECT_THAT([&] { open_file_source({.path = path, .filter = "udp prot"}, messages); },
                ThrowsMessage<Error>(HasSubstr("faulty BPF filter")));
    EXPECT_THAT([&] { read({.path = path, .filter = "ether host 2:0:0:0:0:1"}); },
                ThrowsMessage<Error>(HasSubstr("link type RAW")));
}

}  // namespace
}  // namespace hornbill
