#include "app/modbus/protocol.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/industrial_builder.h"

namespace hornbill::modbus {
namespace {

using enum Direction;
using industrial::hex, industrial::modbus_message;
using testing::ElementsAre, testing::HasSubstr;

TEST(ModbusRecognition, NeedsItsPortAndAFunctionThatMayBeUsed) {
    using enum Recognition;
    const std::vector<std::pair<std::string, Recognition>> cases{
        {modbus_message("07"), yes},      {modbus_message("8302"), yes},
        {modbus_message("5a"), yes},      {modbus_message("00"), no},
        {modbus_message("30"), no},       {modbus_message(""), undecided},
        {hex("0001 0001 0002 0107"), no}, {hex("0001 0000 00ff 0107"), no},
    };
    for (const auto& [bytes, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, Transport::tcp, true}), expected);
    EXPECT_EQ(protocol.recognise({cases[0].first, to_server, Transport::tcp, false}), no);
    EXPECT_EQ(protocol.recognise({cases[0].first, to_server, Transport::tcp, true, true, true}),
              reversed);
}

TEST(ModbusExchange, IsLogged) {
    ParserRig rig{protocol};
    rig.client(modbus_message("17 0003 0001 0063 0001 02 4142"))
        .server(modbus_message("17 02 4344"));
    const std::string common =
        R"({"transaction_id":1,"protocol_id":0,"unit_id":10,"function_raw":23,)"
        R"("function_code":"RdWrMultRegs","access_type":"READ | WRITE | HOLDING | MULTIPLE | )"
        R"(WRITE_MULTIPLE","category":"PUBLIC_ASSIGNED","error_flags":"NONE",)";
    EXPECT_EQ(rig.records(),
              R"({"modbus":{"id":1,"request":)" + common +
                  R"("read":{"address":3,"quantity":1},"write":{"address":99,"quantity":1,)"
                  R"("data":"AB"}},"response":)" +
                  common +
                  R"("read":{"data":"CD"}}}})"
                  "\n");
}

TEST(ModbusExchange, HasItsFieldsAndEvents) {
    struct Case {
        std::string request, response, text, event{};
    };
    const std::vector<Case> cases{
        {"01 0000 0009", "01 02 4101", R"("access_type":"READ | COILS")"},
        {"01 0000 0009", "01 01 41", R"("error_flags":"DATA_VALUE")", "value_mismatch"},
        {"03 0000 007e", "83 03", R"({"raw":3,"code":"IllegalDataValue"})", "invalid_value"},
        {"03 0000 0001", "83 08", R"("error_flags":"EXC_CODE")", "invalid_exception_code"},
        {"03 41", "83 01", R"("error_flags":"DATA_LENGTH","data":"A")", "invalid_length"},
        {"05 0001 1234", "05 0001 1234", R"({"address":1,"data":4660})", "invalid_value"},
        {"06 0001 0002", "06 0001 0003", R"({"address":1,"data":3})", "value_mismatch"},
        {"08 0001 ff00", "08 0001 ff00", R"("diagnostic":{"raw":1,"code":"RestartCommOpt")"},
        {"08 000a 0001", "08 000a 0001", R"("code":"ClearCtrDiagReg")", "invalid_value"},
        {"0f 0000 0080 10" + std::string(32, '0'), "0f 0000 0080", R"("data":128})"},
        {"10 0000 0002 02 4142", "10 0000 0002", R"("quantity":2,"data":"AB")", "invalid_value"},
        {"16 0004 00f2 0025", "16 0004 00f2 0025", R"("and_mask":242,"or_mask":37})"},
        {"2b 0e 41", "2b 0e 42", R"("mei":{"raw":14,"code":"RdDevId","data":"B"})"},
        {"41", "41", R"("function_code":"Unknown","access_type":"NONE","category":"USER_DEFINED")"},
        {"00", "80 01", R"("category":"NONE","error_flags":"FUNC_CODE")", "invalid_function_code"},
        {"08 0004 0000", "08 0000 0000", R"({"id":2,"response")", "unsolicited_response"},
    };
    for (const auto& [request, response, text, event] : cases) {
        ParserRig rig{protocol};
        rig.client(modbus_message(request)).server(modbus_message(response));
        EXPECT_THAT(rig.records(), HasSubstr(text));
        EXPECT_EQ(fmt::to_string(fmt::join(rig.events(), " ")), event) << request;
    }
}

TEST(ModbusKeyword, TestsUnitFunctionAndAccess) {
    const std::string registers = "10 0063 0002 04 0001 0102", coils = "0f 0000 000a 02 0002";
    const std::string both = "17 0003 0001 0063 0001 02 0005";
    const std::vector<std::tuple<std::string, std::string, std::string>> cases{
        {"07", "unit 10", "unit 11"},
        {"07", "unit 9<>11, function 7", "unit 10<>12, function 7"},
        {"07", "function assigned", "function !public"},
        {"41", "function 65", "function 66"},
        {"41", "function !reserved", "function unassigned"},
        {"08 0004 0000", "function 8, subfunction 4", "function 8, subfunction 1"},
        {"08 0030 0000", "function reserved", "function public"},
        {"02 0000 0001", "access read discretes", "access read input"},
        {"02 ffff 0001", "access read, address >65534", "access write"},
        {"05 0000 ff00", "access write coils, address 1, value 1", "access write, address 0"},
        {registers, "access write, address >100", "access write, address >101"},
        {registers, "access write, address <101", "access write, address <100"},
        {registers, "access write, address 100<>200", "access write, address 1<>100"},
        {registers, "access write holding, address 101, value 258",
         "access write holding, address 100, value >1"},
        {coils, "access write, address 10, value 1", "access write, address 9, value 1"},
        {both, "access read, address 4", "access read, address 100"},
        {both, "access write, address 100, value 5", "access write, address 4"},
    };
    for (const auto& [request, hit, miss] : cases) {
        ParserRig rig{protocol};
        rig.client(modbus_message(request));
        EXPECT_TRUE(rig.holds("modbus", hit, to_server)) << hit;
        EXPECT_FALSE(rig.holds("modbus", miss, to_server)) << miss;
    }
}

TEST(ModbusKeyword, RefusesWhatCannotMatch) {
    for (const char* faulty :
         {"", "function 0", "function odd", "function user, subfunction 1", "access write input",
          "access erase", "access read, address 1, value 2", "access write, address >1, value 2",
          "access write, value 2", "function 1, unit 2", "unit 1, function 1, access read"})
        EXPECT_THROW(protocol.keywords[0].compile(faulty), Error) << faulty;
}

TEST(ModbusStream, GoesOnAfterAFaultyHeaderOrAGap) {
    ParserRig rig{protocol};
    rig.client(hex("0001 0007 0002 0a07") + hex("0001 0000 ffff 0a") + modbus_message("0b"));
    rig.gap(to_server, 3).client("rest" + modbus_message("11"));
    EXPECT_THAT(rig.events(), ElementsAre("invalid_protocol_id", "invalid_length"));
    EXPECT_TRUE(rig.holds("modbus", "function 11", to_server, 2));
    EXPECT_TRUE(rig.holds("modbus", "function 17", to_server, 3));
    EXPECT_EQ(rig.conversation.requests.stream_depth, 0U);
}

TEST(ModbusStream, GivesUpTheOldestRequestsInAFlood) {
    ParserRig rig{protocol, {.section = "request-flood: 2"}};
    for (unsigned id = 0; id < 4; ++id) rig.client(modbus_message("07", id));
    rig.server(modbus_message("0700", 3));
    EXPECT_THAT(rig.events(), ElementsAre("flooded"));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(1)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(2)));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(3)));
}

TEST(ModbusStream, MayBeCutAnywhere) {
    expect_any_cut_is_harmless(
        protocol, {},
        {from_client(modbus_message("03 0000 0001", 1) + modbus_message("06 0001 0002", 2)),
         from_server(modbus_message("06 0001 0002", 2) + modbus_message("03 02 4142", 1))});
}

}  // namespace
}  // namespace hornbill::modbus
