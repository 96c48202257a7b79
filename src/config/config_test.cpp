#include "config/config.h"

#include <gmock/gmock.h>

#include "config/variables.h"
#include "testing/support.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

struct YamlCase {
    std::string yaml, expected;
};

std::string repeated(std::string_view text, std::size_t count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

std::vector<std::string> load_texts(const std::string& yaml, std::string_view path) {
    const ScratchDirectory directory;
    directory.write("section.yaml", "a: {b-c: included}");
    directory.write("member.yaml", "b-c: included");
    Config config;
    config.load_file(directory.write("main.yaml", yaml));
    return config[path].texts();
}

TEST(Yaml, IsReadAsPeopleWriteIt) {
    for (const auto& [yaml, expected] : std::initializer_list<YamlCase>{
             {"%YAML 1.1\n---\na:\n  b-c: x # why", "x"},
             {"\xef\xbb\xbf%YAML 1.1\r\n---\r\na:\r\n  b-c: x\r\n", "x"},
             {"a: {b_c: x}", "x"},
             {"a:\n  b-c: !$HOME_NET", "!$HOME_NET"},
             {"a:\n  b-c: !10.0.0.0/8", "!10.0.0.0/8"},
             {"a: {b-c: 'null'}", "null"},
             {"z: &z x\na: {b-c: *z}", "x"},
             {"z: &z {b-c: x}\na: *z", "x"},
             {"z: &z {b-c: x}\na: {<<: *z}", "x"},
             {"z: &z {b-c: x}\na: {b-c: own, <<: *z}", "own"},
             {"z: &z {b-c: x}\na: {<<: *z, b-c: own}", "own"},
             {"a: {b-c: x}\na.d: y", "x"},
             {"a: {b-c: x}\na.b-c: y", "y"},
             {"a: {b-c: x}\na.b-c: [y]", "y"},
             {"a: {b-c: [x]}\na.b-c: [y]", "y"},
             {"z: &z [y]\na: {b-c: [x]}\na.b-c: *z", "y"},
             {"include: section.yaml", "included"},
             {"a: {b-c: x}\ninclude: [member.yaml, section.yaml]", "included"},
             {"include: section.yaml\na: {b-c: x}", "x"},
             {"a: !include member.yaml", "included"},
         })
        EXPECT_THAT(load_texts(yaml, "a.b-c"), testing::ElementsAre(expected)) << yaml;
    for (const std::string yaml : {"", "a: {b-c: ~}", "a: {b-c: x}\na: {d: y}"})
        EXPECT_THAT(load_texts(yaml, "a.b-c"), testing::IsEmpty()) << yaml;
}

TEST(Yaml, FaultsAreNamedWithTheirPlace) {
    std::string laughs = "k0: &k0 [x]\n";
    for (int level = 1; level < 9; ++level)
        laughs +=
            fmt::format("k{0}: &k{0} [{1}]\n", level, repeated(fmt::format("*k{},", level - 1), 9));
    for (const auto& [yaml, expected] : std::initializer_list<YamlCase>{
             {"a: 1\n\tb: 2", "main.yaml:2: invalid YAML"},
             {"a: \xff", "save the file as UTF-8"},
             {"a: 1\nb: *z", "main.yaml:2: this alias has no anchor"},
             {"[a]: 1", "a key must be plain text"},
             {"a: {b: 1, '': 2}", "a key must be plain text"},
             {"a: ! [10.0.0.0/8]", "main.yaml:1: put the whole value in quotes"},
             {"just words", "is not a configuration"},
             {"include: absent.yaml", "absent.yaml: No such file"},
             {"include: main.yaml", "includes itself"},
             {"a: " + repeated("[", 99), "nested more than 64 deep"},
             {repeated("a.", 99) + "a: 1", "nested more than 64 deep"},
             {laughs, "more than 250000 settings"},
             {"a: &a " + std::string(1U << 20U, 'x') + "\nb: [" + repeated("*a,", 99) + "]",
              "aliases repeat more than 64 MiB"},
         })
        EXPECT_THAT(error_of([&, &text = yaml] { load_texts(text, "a"); }), HasSubstr(expected));
}

TEST(Config, SetReachesIntoListsAndAddsWhatIsMissing) {
    Config config{"outputs: [fast: {enabled: yes}, stats]\nfiles: [a, b]"};
    for (const char* assignment : {"outputs.0.fast.enabled=no", "x.y = a=b", "files=c"})
        config.set(assignment);
    const auto outputs = config["outputs"].named_items();
    ASSERT_EQ(outputs.size(), 2);
    EXPECT_FALSE(outputs[0].second["enabled"].boolean(true));
    EXPECT_EQ(outputs[1].first, "stats");
    EXPECT_EQ(config["x.y"].text(), "a=b");
    EXPECT_THAT(config["files"].texts(), testing::ElementsAre("c"));
    EXPECT_THAT(error_of([&] { config.set("x"); }), HasSubstr("expected KEY=VALUE"));
}

TEST(Setting, ReadsItsTypeOrNamesFileLineAndKey) {
    const Config config{"on: On\nhex: 0x10\nsize: 2 KiB\nbad:\n  value: many", "my.yaml"};
    EXPECT_TRUE(config["on"].boolean(false));
    EXPECT_EQ(config["hex"].integer(0), 16);
    EXPECT_EQ(config["size"].size(0), 2048);
    EXPECT_EQ(config["absent.too"].integer(7), 7);
    const Setting bad = config["bad"]["value"];
    for (const std::string& error :
         {error_of([&] { bad.boolean(true); }), error_of([&] { bad.integer(0); }),
          error_of([&] { bad.real(0); }), error_of([&] { bad.size(0); }),
          error_of([&] { bad.choice(0, {{"few", 1}}); })})
        EXPECT_THAT(error, testing::StartsWith("my.yaml:5: bad.value: 'many' is "));
    EXPECT_THAT(error_of([&] { config["hex"].integer(0, 15); }), HasSubstr("from 0 to 15"));
}

Variables usual_variables() {
    return Variables{Config{R"(
address-groups:
  HOME_NET: [10.0.0.0/8, "fd00::/8"]
  EXTERNAL_NET: !$HOME_NET
port-groups: {WEB: "[80,8000:8080]"})"}
                         .root()};
}

struct ListCase {
    std::string list, inside, outside;
};

TEST(Variables, ListsAreTheirPlainItemsLessTheNegated) {
    Variables variables = usual_variables();
    for (const auto& [list, inside, outside] : std::initializer_list<ListCase>{
             {"1.1.1.1", "1.1.1.1", "::1.1.1.1"},
             {"1.1.1.9/24", "1.1.1.0", "1.1.2.0"},
             {"1.1.0.0/255.255.0.0", "1.1.255.255", "1.2.0.0"},
             {"1.1.1.1-1.1.1.5", "1.1.1.5", "1.1.1.6"},
             {"0.0.0.0/0", "255.255.255.255", "::"},
             {"::/0", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", "1.1.1.1"},
             {"$HOME_NET", "fdff::1", "fe00::"},
             {"$EXTERNAL_NET", "fe00::", "10.255.255.255"},
             {"[$HOME_NET, !10.1.0.0/16]", "10.2.0.0", "10.1.0.0"},
             {"![1.1.1.1,[1.1.1.2]]", "1.1.1.3", "1.1.1.2"},
             {"[10.0.0.0/24,![10.0.0.0/25,!10.0.0.5]]", "10.0.0.5", "10.0.0.6"},
             {"!10.0.0.0/8", "11.0.0.1", "2001:db8::1"},
             {"!fd00::/8", "2001:db8::1", "11.0.0.1"},
             {"[any,!10.0.0.0/8]", "2001:db8::1", "10.0.0.1"},
             {"[10.0.0.0/8,!fd00::/8]", "2001:db8::1", "11.0.0.1"},
             {"!!1.1.1.1", "1.1.1.2", "1.1.1.1"},
         }) {
        EXPECT_TRUE(variables.addresses(list)->contains(parse_address(inside).value())) << list;
        EXPECT_FALSE(variables.addresses(list)->contains(parse_address(outside).value())) << list;
    }
    for (const auto& [list, inside, outside] : std::initializer_list<ListCase>{
             {"1024:", "65535", "1023"},
             {":1023", "0", "1024"},
             {"!$WEB", "8081", "8080"},
             {"[1:80,![2,4]]", "3", "4"},
         }) {
        EXPECT_TRUE(variables.ports(list)->contains(std::stoul(inside))) << list;
        EXPECT_FALSE(variables.ports(list)->contains(std::stoul(outside))) << list;
    }
}

TEST(Variables, FaultyListsNameTheFaultyPart) {
    for (const auto& [yaml, expected] : std::initializer_list<YamlCase>{
             {"address-groups.A: 1.1.1", "address-groups.A: '1.1.1' is not an IP address"},
             {"address-groups.A: 1.1.1.1/33", "'/33' is not a valid network size"},
             {"address-groups.A: 1.1.1.2-1.1.1.1", "not a rising range"},
             {"address-groups.A: '[1.1.1.1'", "do not pair up"},
             {"address-groups.A: '!any'", "leaves no address"},
             {"address-groups.A: $B", "$B is not defined"},
             {"address-groups: {A: $B, B: $A}", "refers to itself"},
             {"port-groups.A: 65536", "'65536' is not a port"},
             {"port-groups.A: '9:1'", "runs backwards"},
             {"port-groups.A: '!0:65535'", "leaves no port"},
         })
        EXPECT_THAT(error_of([&text = yaml] { return Variables{Config{text}.root()}; }),
                    HasSubstr(expected));
}

}  // namespace
}  // namespace hornbill
