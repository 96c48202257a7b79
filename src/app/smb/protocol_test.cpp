#include "app/smb/protocol.h"

#include <gmock/gmock.h>

#include "app/smb/smb1_block.h"
#include "app/smb/wire.h"
#include "testing/cuts.h"
#include "testing/smb_builder.h"
#include "testing/support.h"

namespace hornbill::smb::wire {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Turns = std::vector<Turn>;
namespace rpc = dcerpc::wire;

Turns operator+(Turns turns, const Turns& more) {
    turns.insert(turns.end(), more.begin(), more.end());
    return turns;
}

// The client and the server speak in turn.
Turns talk(std::initializer_list<std::string> messages) {
    Turns turns;
    for (const std::string& bytes : messages)
        turns.push_back({turns.size() % 2 == 0 ? to_server : to_client, bytes});
    return turns;
}

Turns open2(std::string_view name, bool is_pipe = false) {
    return talk({two::connect(R"(\\host\share)"), two::connected(is_pipe), two::create(name),
                 two::created()});
}
Turns open1(const std::string& name, const std::string& service = "A:") {
    return talk({one::connect(R"(\\host\share)"), one::connected(service), one::create(name),
                 one::created()});
}

struct Rig : ParserRig {
    explicit Rig(const Turns& turns, const std::string& section = "")
        : ParserRig{protocol, {.section = section, .demand = {.keywords = {"file.data"}}}} {
        for (const Turn& turn : turns) send(turn.direction, turn.bytes);
    }
    // After `open1` or `open2`.
    File& file() { return *transaction(2).files.at(0); }
};

const std::string long_data(700, 'x');

std::string tagged(unsigned tag, const std::string& content) {
    return le<1>(tag) + le<1>(content.size()) + content;
}
std::string field(unsigned number, unsigned tag, const std::string& content) {
    return tagged(0xa0 + number, tagged(tag, content));
}
std::string kerberos_blob() {
    const std::string encrypted = field(0, 2, "\x12") + field(2, 4, "x");
    const std::string service = field(0, 2, "\2") + field(1, 0x30, tagged(0x1b, "cifs"));
    const std::string ticket =
        tagged(0x30, field(0, 2, "\5") + field(1, 0x1b, "REALM") + field(2, 0x30, service) +
                         field(3, 0x30, encrypted));
    const std::string request =
        tagged(0x6e, tagged(0x30, field(0, 2, "\5") + field(1, 2, "\x0e") + field(2, 3, zeros(5)) +
                                      field(3, 0x61, ticket) + field(4, 0x30, encrypted)));
    return tagged(0x60, tagged(6, "\x2b\6\1\5\5\2") + field(0, 0x30, field(2, 4, request)));
}

TEST(SmbRecognition, FindsAMessageAndItsSendersRole) {
    struct Case {
        std::string bytes;
        bool likely, midstream, ports_reversed;
        Recognition expected;
    };
    using enum Recognition;
    const std::string session_request = "\x81" + zeros(2) + "\x44" + zeros(68);
    const std::string encrypted = netbios("\xfdSMB" + zeros(48));
    const std::vector<Case> cases{
        {one::negotiate(), false, false, false, yes},
        {two::negotiate(), false, false, false, yes},
        {two::negotiate().substr(0, 6), false, false, false, undecided},
        {netbios(zeros(40)), true, false, false, no},
        {session_request, true, false, false, undecided},
        {session_request + one::negotiate(), true, false, false, yes},
        {session_request + one::negotiate(), false, false, false, no},
        {one::negotiated(0), true, true, false, reversed},
        {"data" + two::created(), true, true, false, reversed},
        {"data" + two::close(), true, true, false, yes},
        {"data" + two::close(), true, false, false, no},
        {encrypted, true, true, false, yes},
        {encrypted, true, true, true, reversed},
    };
    for (const Case& row : cases)
        EXPECT_EQ(protocol.recognise({.bytes = row.bytes,
                                      .direction = to_server,
                                      .transport = Transport::tcp,
                                      .likely = row.likely,
                                      .midstream = row.midstream,
                                      .ports_reversed = row.ports_reversed}),
                  row.expected)
            << &row - cases.data();
}

TEST(SmbRecords, HaveTheFieldsOfEachKind) {
    std::string dos_error = one::reply(Command1::close);
    dos_error.replace(9, 7, le<4>(0x00050001) + le<3>(0x80));
    const std::vector<std::pair<Turns, std::string>> cases{
        {talk({two::negotiate(), two::negotiated(65536)}),
         R"({"tx_id":0,"smb":{"id":1,"dialect":"3.11","command":"SMB2_COMMAND_NEGOTIATE_PROTOCOL",)"
         R"("status":"STATUS_SUCCESS","status_code":"0x0","session_id":0,"tree_id":0,)"
         R"("client_dialects":["2.02","3.11"],"client_guid":"00000000-0000-0000-0000-000000000000",)"
         R"("server_guid":"33323130-3534-3736-3938-626166656463","max_read_size":65536,)"
         R"("max_write_size":65536}})"},
        {talk({one::negotiate(), one::negotiated(1)}), R"("dialect":"NT LM 0.12")"},
        {talk({one::negotiate(), two::negotiated(0)}),
         R"("dialect":"3.11","command":"SMB1_COMMAND_NEGOTIATE_PROTOCOL","status":"STATUS_SUCCESS")"},
        {talk({two::session_setup(ntlm_authenticate("CORP", "ann"))}),
         R"("ntlmssp":{"domain":"CORP","user":"ann","host":"","version":"10.0 build 19041 rev 15"})"},
        {talk({two::session_setup(kerberos_blob())}),
         R"("kerberos":{"realm":"REALM","snames":["cifs"]})"},
        {talk({one::ask(Command1::session_setup_andx,
                        one::unchained() + zeros(10) + le<2>(6) + zeros(10),
                        "secret" + one::text("ann") + one::text("CORP") + one::text("Unix") +
                            one::text("Samba"))}),
         R"("request":{"native_os":"Unix","native_lm":"Samba"})"},
        {open2("a", true), R"("tree_id":5,"named_pipe":"\\\\host\\share","share_type":"PIPE")"},
        {open1("a"), R"("share":"\\host\\share","service":{"request":"?","response":"A:"})"},
        {open2("caf\xe9"),
         R"("filename":"café",)"
         R"("disposition":"FILE_OPEN","access":"normal","created":1000,"accessed":0,"modified":0,)"
         R"("changed":0,"size":77,"fuid":"33323130-)"},
        {talk({two::create(""), two::reply(Command2::create, 3, "", 0xc0000022)}),
         R"("status":"STATUS_ACCESS_DENIED","status_code":"0xc0000022")"},
        {talk({two::close(), two::reply(Command2::close, 7, "", 0xe0000001)}),
         R"("status":"3758096385")"},
        {talk({one::close(), dos_error}), R"("status":"DOS_ACCESS_DENIED","status_code":"0x0005")"},
        {open2("a") + talk({two::set_info(10, zeros(16) + le<4>(2) + utf16("b"))}),
         R"("rename":{"from":"a","to":"b"})"},
        {talk({one::ask(Command1::rename, zeros(2), one::text("\4x") + one::text("\4y"))}),
         R"("rename":{"from":"x","to":"y"},"fuid":"")"},
        {talk({two::compound(two::create("a"), two::set_info(13, "\1"))}),
         R"("filename":"a","access":"delete on close")"},
        {open1("a") +
             talk({one::transact(Command1::transaction2, 8, le<2>(0x4001) + le<4>(1013), "\1")}),
         R"("filename":"a","access":"delete on close","subcmd":"SET_FILE_INFO",)"
         R"("level_of_interest":"Set Disposition Information","fuid":"4001")"},
        {open2("other", true) + talk({two::transceive("x")}),
         R"("function":"FSCTL_PIPE_TRANSCEIVE")"},
    };
    for (const auto& [turns, expected] : cases) {
        const Rig rig{turns};
        EXPECT_THAT(rig.records(), HasSubstr(expected));
        EXPECT_THAT(rig.events(), IsEmpty()) << expected;
    }
}

TEST(SmbRecords, AreOfTheConfiguredTypes) {
    const Rig rig{open2("a")};
    EXPECT_THAT(rig.records("types: [create]"), HasSubstr("CREATE"));
    EXPECT_THAT(rig.records("types: [create]"), Not(HasSubstr("TREE_CONNECT")));
    EXPECT_THAT(error_of([&] { rig.records("types: [crate]"); }), HasSubstr("no type 'crate'"));
}

TEST(SmbKeywords, ReadTheirExchanges) {
    Rig rig{talk({two::session_setup(ntlm_authenticate("CORP", "ann"))}) + open2("a", true)};
    EXPECT_THAT(rig.buffer("smb.ntlmssp_user", to_server), ElementsAre("ann"));
    EXPECT_THAT(rig.buffer("smb.ntlmssp_domain", to_server), ElementsAre("CORP"));
    EXPECT_THAT(rig.buffer("smb.named_pipe", to_server, 1), ElementsAre(R"(\\host\share)"));
    EXPECT_THAT(rig.buffer("smb.share", to_server, 1), IsEmpty());
    EXPECT_TRUE(rig.holds("smb.version", "2", to_server));
    EXPECT_FALSE(rig.holds("smb.version", "1", to_server));
    EXPECT_THAT(error_of([&] { rig.holds("smb.version", "3", to_server); }), HasSubstr("1, or 2"));
}

TEST(SmbFiles, AreJoinedFromReadsAndWrites) {
    const std::string write_and_close =
        one::message(Command1::write_andx, false,
                     one::block(one::write_words(le<2>(4) + le<2>(63), 0, 4, 59), "abcd") +
                         one::block(le<6>(0x4001), ""));
    const std::vector<Turns> cases{
        open2("f") + talk({two::write(2, "cd") + two::write(0, "ab", 9) + two::close()}),
        open2("f") + talk({two::read(10, 0) + two::read(11, 2),
                           two::was_read(11, "cd") + two::was_read(10, "ab"), two::close()}),
        open2("f") +
            talk({two::read(10, 0) + two::read(11, 4),
                  two::was_read(10, "abcd") + two::reply(Command2::read, 11, "", nt::end_of_file)}),
        open1("f") + talk({one::write(2, "cd") + one::write(0, "ab") + one::close()}),
        open1("f") + talk({one::read(0), one::was_read("ab"), one::read(2), one::was_read("cd"),
                           one::close(), one::reply(Command1::close)}),
        open1("f") + talk({write_and_close}),
        open1("f") + talk({one::ask(Command1::write_and_close, le<2>(0x4001) + le<2>(4) + zeros(8),
                                    zeros(1) + "abcd")}),
    };
    for (const Turns& turns : cases) {
        SCOPED_TRACE(&turns - cases.data());
        Rig rig{turns};
        EXPECT_EQ(rig.file().name.view(), "f");
        EXPECT_EQ(rig.file().content.kept(), "abcd");
        EXPECT_TRUE(rig.file().closed() && !rig.file().truncated());
    }
}

TEST(SmbFiles, GetALongWriteAsItComes) {
    const std::string write = two::write(0, long_data);
    Rig rig{open2("f") + talk({write.substr(0, 600)})};
    EXPECT_EQ(rig.file().size(), 600U - 116);
    EXPECT_THAT(rig.unused(to_server), IsEmpty());
    rig.gap(to_server, 100).client(write.substr(700) + two::close());
    EXPECT_EQ(rig.file().size(), long_data.size());
    EXPECT_TRUE(rig.file().closed() && rig.file().has_gaps());
}

TEST(SmbGaps, EndTheExchangesAndFilesThatTheyMayHaveHidden) {
    Rig rig{open2("f") + talk({two::write(0, "ab") + two::create("g") + two::connect("h")})};
    rig.gap(to_client, 500).server("the rest of a message" + two::connected(false));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(3)));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(4)));
    EXPECT_FALSE(rig.file().closed());
    rig.conversation.now += Seconds{61};
    rig.client(two::create("i"));
    EXPECT_TRUE(rig.file().truncated());
}

TEST(SmbNames, AreUtf8) {
    using namespace std::string_view_literals;
    Pool memory;
    EXPECT_EQ(decode_name(memory, "\x2f\x04.\0e\0\0\0"sv).view(), "Я.e");
    EXPECT_EQ(decode_name(memory, "\0\xd8.\0e\0"sv).view(), "\xd8.e");
    EXPECT_EQ(decode_name(memory, "ab\0"sv, false).view(), "ab");
    const std::string message = zeros(11) + "\x80\x2f\x04\xe9" + zeros(3);
    EXPECT_EQ(smb1::StringReader(memory, message, 12).text().view(), "Яé");
}

TEST(SmbPipes, OfAnyNameCarryCallsForRules) {
    const std::string ask = rpc::request(2, 7, "question");
    const auto transact = [](const std::string& pdu) {
        return one::transact(Command1::transaction, 0x40010026, "", pdu);
    };
    for (const Turns& turns : {
             open2("efsrpc", true) +
                 talk({two::write(0, rpc::bind()) + two::read(10, 0),
                       two::was_read(10, rpc::bind_ack()), two::transceive(ask)}),
             open1("\\NETLOGON", "IPC") +
                 talk({transact(rpc::bind()), one::transacted(rpc::bind_ack()), transact(ask)}),
         }) {
        ParserRig rig{protocol, {.demand = {.keywords = {"dcerpc.iface"}}}};
        for (const Turn& turn : turns) rig.send(turn.direction, turn.bytes);
        const std::size_t call = rig.conversation.transactions.size() - 1;
        EXPECT_TRUE(rig.holds("dcerpc.iface", rpc::uuid_text, to_server, call));
        EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_server, call), ElementsAre("question"));
        EXPECT_THAT(Rig{turns}.records(), Not(HasSubstr("dcerpc")));
    }
}

TEST(SmbPipes, CarryCallsHoweverTheyAreCut) {
    const std::string ask = rpc::request(2, 7, "question");
    const std::string tell = rpc::response(2, "answer");
    const Turns bound2 =
        talk({two::write(0, rpc::bind()) + two::read(10, 0), two::was_read(10, rpc::bind_ack())});
    const auto transact = [](const std::string& pdu) {
        return one::transact(Command1::transaction, 0x40010026, "", pdu);
    };
    const Turns bound1 =
        open1("\\svcctl", "IPC") + talk({transact(rpc::bind()), one::transacted(rpc::bind_ack())});
    const Turns pipe2 = open2("svcctl", true) + bound2;
    const std::vector<Turns> cases{
        pipe2 + talk({two::transceive(ask), two::transceived(tell)}),
        pipe2 + talk({two::write(0, ask.substr(0, 5)) + two::transceive(ask.substr(5)),
                      two::transceived(tell.substr(0, 20), nt::buffer_overflow), two::read(11, 0),
                      two::was_read(11, tell.substr(20))}),
        pipe2 + talk({two::write(0, rpc::request(2, 7, "ques", rpc::first_fragment) +
                                        rpc::request(2, 7, "tion", rpc::last_fragment)) +
                          two::read(11, 0),
                      two::was_read(11, rpc::response(2, "ans", rpc::first_fragment) +
                                            rpc::response(2, "wer", rpc::last_fragment))}),
        bound2 + talk({two::transceive(ask), two::transceived(tell)}),  // in mid-flow
        bound1 + talk({transact(ask), one::transacted(tell)}),
        bound1 + talk({one::write(0, ask) + one::read(0), one::was_read(tell)}),
    };
    for (const Turns& turns : cases) {
        SCOPED_TRACE(&turns - cases.data());
        Rig rig{turns};
        const std::size_t call = rig.conversation.transactions.size() - 1;
        EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_server, call), ElementsAre("question"));
        EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_client, call), ElementsAre("answer"));
        EXPECT_TRUE(rig.holds("dcerpc.iface", rpc::uuid_text, to_server, call));
        EXPECT_TRUE(rig.holds("dcerpc.opnum", "7", to_server, call));
        EXPECT_TRUE(protocol.is_complete(rig.transaction(call)));
        EXPECT_THAT(rig.events(), IsEmpty());
    }
}

TEST(SmbEvents, NameWhatIsWrong) {
    struct Case {
        std::string_view event;
        Turns turns;
        std::string section{};
    };
    std::string user_first = ntlm_authenticate("CORP", "anna");
    std::swap(user_first[32], user_first[40]);
    const std::string cut_write = netbios(two::write(0, "abc").substr(4, 113));
    const Turns file = open2("f");
    const Turns early_reads = file + talk({two::read(10, 5) + two::read(11, 9),
                                           two::was_read(10, "a") + two::was_read(11, "bc")});
    const Turns early_writes = file + talk({two::write(5, "a") + two::write(9, "bc")});
    const std::vector<Case> cases{
        {"malformed_data", talk({two::ask(Command2::create, 1, "short")})},
        {"malformed_data", talk({one::ask(Command1::nt_create_andx, zeros(48), "endless")})},
        {"malformed_data", file + talk({netbios("not a message")})},
        {"malformed_data", open2("samr", true) + talk({two::write(0, "no call")})},
        {"duplicate_negotiate", talk({one::negotiate() + one::negotiate()})},
        {"negotiate_malformed_dialects", talk({one::negotiate(), one::negotiated(2)})},
        {"file_overlap", file + talk({two::write(0, "ab") + two::write(1, "c")})},
        {"negotiate_max_read_size_too_large", talk({two::negotiate(), two::negotiated(9)}),
         "max-read-size: 8"},
        {"negotiate_max_write_size_too_large", talk({two::negotiate(), two::negotiated(9)}),
         "max-write-size: 8"},
        {"read_request_too_large",
         talk({two::negotiate(), two::negotiated(9), two::read(1, 0, 10)})},
        {"read_response_too_large", file + talk({two::read(1, 0, 1), two::was_read(1, "abc")}),
         "max-read-size: 2"},
        {"write_request_too_large", file + talk({cut_write})},
        {"read_queue_size_exceeded", early_reads, "max-read-queue-size: 2"},
        {"read_queue_cnt_exceeded", early_reads, "max-read-queue-cnt: 1"},
        {"write_queue_size_exceeded", early_writes, "max-write-queue-size: 2"},
        {"write_queue_cnt_exceeded", early_writes, "max-write-queue-cnt: 1"},
        {"unusual_ntlmssp_order", talk({two::session_setup(user_first)})},
        {"too_many_transactions", talk({two::compound(two::close(), two::close())}), "max-tx: 1"},
    };
    for (const Case& row : cases)
        EXPECT_THAT(Rig(row.turns, row.section).events(), ElementsAre(row.event));
}

TEST(SmbFrames, MarkEachLayer) {
    const Rig rig{talk({two::close(), netbios("\xfdSMB" + zeros(32) + le<4>(3) + zeros(15))})};
    EXPECT_THAT(rig.frames(to_server),
                ElementsAre("nbss.pdu 0+92", "nbss.hdr 0+4", "nbss.data 4+88", "smb2.pdu 4+88",
                            "smb2.hdr 4+64", "smb2.data 68+24"));
    EXPECT_THAT(rig.frames(to_client),
                ElementsAre("nbss.pdu 0+59", "nbss.hdr 0+4", "nbss.data 4+55", "smb3.pdu 4+55",
                            "smb3.hdr 4+52", "smb3.data 56+3"));
}

TEST(SmbSettings, LiftTheStreamDepthUnlessOneIsGiven) {
    EXPECT_EQ(Rig{open2("f")}.conversation.requests.stream_depth, 0U);
    EXPECT_EQ(Rig(open2("f"), "stream-depth: 1kb").conversation.requests.stream_depth, 1024U);
}

const std::vector<Turns>& conversations() {
    static const std::vector<Turns> all{
        talk({two::negotiate(), two::negotiated(0), two::session_setup(kerberos_blob())}) +
            open2("f") +
            talk({two::write(0, "padded", 500) + two::read(10, 0), two::was_read(10, long_data),
                  two::close()}),
        open2("samr", true) + talk({two::write(0, rpc::request(2, 7, long_data)) + two::read(10, 0),
                                    two::was_read(10, rpc::response(2, "x"))}),
        talk({one::negotiate(), one::negotiated(1)}) + open1("f") +
            talk({one::write(0, long_data) + one::read(0), one::was_read(long_data), one::close()}),
    };
    return all;
}

TEST(Smb, AnyCutIsHarmless) {
    for (const Turns& turns : conversations()) expect_any_cut_is_harmless(protocol, {}, turns);
}

TEST(Smb, ADamagedMessageLeavesEarlierRecordsAlone) {
    Dice dice{1};
    for (const Turns& sound : conversations())
        for (int round = 0; round < 300; ++round) {
            Turns turns = sound;
            std::string& bytes = turns[dice.between(2, turns.size() - 1)].bytes;
            for (int count = 0; count < 4; ++count)
                bytes[dice.between(4, std::min<std::size_t>(bytes.size() - 1, 140))] =
                    static_cast<char>(dice.below(256));
            ASSERT_THAT(Rig{turns}.records(), HasSubstr(R"("status":"STATUS_SUCCESS")"));
        }
}

}  // namespace
}  // namespace hornbill::smb::wire
