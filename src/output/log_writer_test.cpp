#include "output/log_writer.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/file.h"
#include "config/config.h"
#include "output/sinks/artefact_sink.h"
#include "testing/support.h"

namespace hornbill {
namespace {

struct ConfiguredOutputs {
    ConfiguredOutputs(const std::string& list, OutputFacts facts)
        : config{"outputs: [" + list + "]"}, settings{config.root(), protocols, std::move(facts)} {}

    Config config;
    ProtocolList protocols{{}, {}};
    OutputSettings settings;
};

TEST(LogWriter, RefusesWhatCannotBeOpenedAndEmptiesNoLog) {
    const ScratchDirectory directory;
    const std::string old_log = directory.path() + "/fast.log";
    replace_file(old_log, "old\n");
    for (const auto& [output, problem] : std::initializer_list<std::pair<std::string, Bytes>>{
             {"eve-log: {enabled: yes, filename: no/eve.json}", "no/eve.json: No such file"},
             {"eve-log: {enabled: yes, filename: .}", "Is a directory"},
             {"eve-log: {enabled: yes, filetype: unix_dgram}", "the socket"},
             {"tls-store: {enabled: yes, certs-log-dir: fast.log/in}", "Not a directory"},
         }) {
        const ConfiguredOutputs outputs{"fast: {enabled: yes, append: no}, " + output,
                                        {directory.path()}};
        EXPECT_THAT(error_of([&] { LogWriter::check(outputs.settings, false); }),
                    testing::HasSubstr(problem));
        EXPECT_THAT(error_of([&] { LogWriter{outputs.settings}.close(); }),
                    testing::HasSubstr(problem));
        EXPECT_EQ(read_text_file(old_log, 100), "old\n") << output;
    }
}

TEST(LogWriter, EmptiesNoLogForASocketThatOnlyConnectingShowsToBeDead) {
    const ScratchDirectory directory;
    for (const char* name : {"/fast.log", "/eve.json"})
        replace_file(directory.path() + name, "old");
    const ConfiguredOutputs outputs{
        "fast: {enabled: yes, append: no}, eve-log: {enabled: yes, filetype: unix_stream}",
        {directory.path()}};
    EXPECT_THAT(error_of([&] { LogWriter{outputs.settings}.close(); }),
                testing::HasSubstr("the socket"));
    EXPECT_EQ(read_text_file(directory.path() + "/fast.log", 100), "old");
}

TEST(LogWriter, ChecksWithoutMakingAnything) {
    const ScratchDirectory directory;
    const ConfiguredOutputs outputs{
        "fast: {enabled: yes}, stats: {enabled: yes, filename: '%Y/stats.log'}, "
        "eve-log: {enabled: yes, filetype: unix_dgram}, file-store: {enabled: yes, version: 2}",
        {directory.path() + "/new/logs"}};
    LogWriter::check(outputs.settings, true);
    EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
}

TEST(LogWriter, HandsLinesToAReceiverInTheOneOrder) {
    std::vector<std::string> lines;
    const ConfiguredOutputs outputs{"",
                                    {.on_alert = [&](Bytes line) { lines.emplace_back(line); }}};
    std::vector<EventBuffer> workers;
    for (const auto& serials : {std::vector<std::uint64_t>{1, 4, 5}, {}, {2, 3}}) {
        EventBuffer& events = workers.emplace_back(outputs.settings.buffer_lanes());
        for (const std::uint64_t serial : serials) {
            events.text_for(0).append(std::to_string(serial) + '\n');
            events.place({serial});
        }
    }
    LogWriter{outputs.settings}.write(workers);
    EXPECT_THAT(lines, testing::ElementsAre("1", "2", "3", "4", "5"));
    EXPECT_EQ(outputs.settings.factories.size(), 1);
}

TEST(ArtefactSink, PublishesNoFileOfWhichAPartWasGivenUp) {
    const ScratchDirectory directory;
    const ConfiguredOutputs outputs{"", {directory.path()}};
    ArtefactSink sink{outputs.settings};
    const std::string spool = directory.path() + "/spool", whole = directory.path() + "/whole";
    ByteBuffer part, end;
    Artefact{Artefact::Order::append, spool, "part"}.write(part);
    Artefact{Artefact::Order::rename, spool, whole}.write(end);
    for (const bool loses_a_part : {true, false}) {
        sink.offer(part.view());
        if (loses_a_part) sink.give_up(part.view());
        sink.offer(end.view());
        EXPECT_EQ(std::filesystem::is_empty(directory.path()), loses_a_part);
    }
    EXPECT_EQ(read_text_file(whole, 100), "part");
}

TEST(ArtefactSink, RenewsAFileThatIsStoredAgainAndReplacesOneThatIsDamaged) {
    namespace fs = std::filesystem;
    for (const Bytes stored : {"content", "cont", "contend", "contents"}) {
        const ScratchDirectory directory;
        const ConfiguredOutputs outputs{"", {directory.path()}};
        const std::string spool = directory.path_of("spool"), whole = directory.write("a", stored);
        const auto yesterday = fs::last_write_time(whole) - std::chrono::hours{24};
        fs::last_write_time(whole, yesterday);
        ByteBuffer orders;
        Artefact{Artefact::Order::append, spool, "content"}.write(orders);
        Artefact{Artefact::Order::rename, spool, whole}.write(orders);
        ArtefactSink{outputs.settings}.offer(orders.view());
        EXPECT_EQ(read_text_file(whole, 100), "content");
        EXPECT_GT(fs::last_write_time(whole), yesterday);
        EXPECT_FALSE(fs::exists(spool));
    }
}

}  // namespace
}  // namespace hornbill
