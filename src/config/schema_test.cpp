#include "config/schema.h"

#include <gmock/gmock.h>

#include "config/config.h"
#include "testing/support.h"

namespace hornbill {
namespace {

struct Lamp {
    bool enabled;
    std::uint8_t watts;
};

constexpr auto lamp_rows = table_of<Lamp>({
    {"enabled", as::flag<&Lamp::enabled>, "no", "Whether it shines"},
    {"watts", as::count<&Lamp::watts>, "40", "How brightly"},
    {"dimmer", as::unsupported("no"), "", "It is on or off"},
    {"gas", as::unsafe(), "", "Use wires"},
});

constexpr auto house_rows = std::to_array<SettingRow>({
    {"porch", as::section<lamp_rows>, "", ""},
    {"outputs.*.lamp", as::section<lamp_rows>, "", ""},
    {"outputs.*.siren", as::unsafe("no"), "", "Shout"},
    {"outputs.*.lamp.types.*.neon", as::unsupported("no"), "", "There is none"},
    {"attic", as::no_effect, "", "It is dark"},
});

// The warnings, or the error.
std::string said_of(std::string_view yaml) {
    Schema schema;
    schema.add(house_rows);
    std::string said;
    const std::string error = error_of([&] {
        for (const std::string& warning : schema.check(Config{yaml, "f"}.root())) said += warning;
    });
    return said + error;
}

TEST(Schema, SaysWhatIsWrongAndWhere) {
    for (const auto& [yaml, said] : std::initializer_list<std::pair<Bytes, std::string>>{
             {"porch: {watts: 60, dimmer: off}\nattic: {any: [thing]}", ""},
             {"porch: {enabled: no, dimmer: yes, gas: 1}", ""},
             {"outputs: [siren, siren: {pitch: 1}, siren: {enabled: no}]", ""},
             {"outputs: [lamp: {enabled: yes, types: [neon: {enabled: no}]}]", ""},
             {"porch: {enabled: no, watts: 256}",
              "f:1: porch.watts: '256' is not a whole number from 0 to 255"},
             {"porch.watts: [1]", "f:1: porch.watts: it takes one value"},
             {"outputs: [siren: {enabled: yes}]",
              "f:1: outputs.0.siren is not supported, and it would be unsafe to go on without it. "
              "Shout"},
             {"porch.dimmer: on\noutputs: [lamp: {enabled: yes, types: [neon]}]",
              "configured but not supported yet: porch.dimmer (f:1), "
              "outputs.0.lamp.types.0.neon (f:2)"},
             {"\ncellar:\n  a: 1\n  b: 2",
              "f:2: cellar changes nothing: there is no section or setting cellar"},
             {"proch: {wats: 1}", "f:1: proch.wats changes nothing; did you mean porch.watts?"},
             {"porch: no", "f:1: porch changes nothing; did you mean porch.enabled?"},
             {"outputs: [lmap]",
              "f:1: outputs.0.lmap changes nothing; did you mean outputs.0.lamp?"},
             {"outputs:\n- lamp:\n  watts: 1",
              "f:3: outputs.0.watts changes nothing; did you mean outputs.0.lamp.watts?"},
         })
        EXPECT_EQ(said_of(yaml), said) << yaml;
}

TEST(Config, SetTakesNamesForPositions) {
    for (const auto& [assignment, key] : std::initializer_list<std::pair<Bytes, Bytes>>{
             {"outputs.eve-log.x=1", "outputs.1.eve-log.x"},
             {"outputs.eve-log.types.alert.x=1", "outputs.1.eve-log.types.1.alert.x"},
             {"outputs.eve-log.types.drop.x=1", "outputs.1.eve-log.types.2.drop.x"},
             {"outputs.eve-log.types.x=1", "outputs.1.eve-log.types.x"},
             {"logging.outputs.file.x=1", "logging.outputs.0.file.x"},
             {"af-packet.eth0.x=1", "af-packet.1.x"},
             {"af-packet.eth0.100.x=1", "af-packet.2.x"},
             {"af-packet.0.x=1", "af-packet.0.x"},
             {"pcap.x=1", "pcap.x"},
         }) {
        Config config{
            "outputs: [fast, eve-log: {types: [dns, alert]}]\n"
            "af-packet: [interface: default, interface: eth0]"};
        config.set(assignment);
        EXPECT_EQ(config[key].text(), "1") << assignment;
    }
    Config config;
    config.set("pcap.eth0.100.promisc=no");
    EXPECT_EQ(config["pcap.0.interface"].text(), "eth0.100");
}

}  // namespace
}  // namespace hornbill
