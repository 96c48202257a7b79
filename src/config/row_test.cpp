#include "config/row.h"

#include <gmock/gmock.h>

#include "base/time.h"
#include "config/config.h"
#include "testing/support.h"

namespace hornbill {
namespace {

struct Kettle {
    enum class Heat : std::uint8_t { low, high };

    std::uint32_t volume = 0;
    std::uint8_t cups = 0;
    Seconds timeout{};
    bool whistles = false;
    Toggle lid = Toggle::off;
    Heat heat = Heat::low;
    std::optional<std::string> name;
    std::vector<std::string> teas;
};

constexpr auto heats = std::to_array<Spelling<Kettle::Heat>>(
    {{"low", Kettle::Heat::low}, {"high", Kettle::Heat::high}});

constexpr auto kettle_rows = table_of<Kettle>({
    {"tank.volume", as::size<&Kettle::volume>, "1 KiB", "What it holds"},
    {"cups", as::count<&Kettle::cups, 1>, "2", "What it serves"},
    {"timeout", as::seconds<&Kettle::timeout>, "60", "When it switches off"},
    {"whistles", as::flag<&Kettle::whistles>, "yes", "Whether it does"},
    {"lid", as::flag_or_auto<&Kettle::lid>, "auto", "Whether it is shut"},
    {"heat", as::choice<&Kettle::heat, heats>, "high", "How fast"},
    {"name", as::text<&Kettle::name>, "", "What it is called"},
    {"teas", as::texts<&Kettle::teas>, "green", "What goes in"},
    {"colour", as::no_effect, "", "It is steel"},
});

constexpr auto kitchen_rows = std::to_array<SettingRow>({
    {"kettles.*", as::section<kettle_rows>, "", "Each kettle"},
    {"oven.enabled", as::unsupported("no"), "", "There is none"},
});

TEST(SettingRows, GiveTheirDefaults) {
    const Kettle kettle = kettle_rows.read({});
    EXPECT_EQ(kettle.volume, 1024);
    EXPECT_EQ(kettle.timeout, Seconds{60});
    EXPECT_TRUE(kettle.whistles);
    EXPECT_EQ(kettle.lid, Toggle::automatic);
    EXPECT_EQ(kettle.heat, Kettle::Heat::high);
    EXPECT_EQ(kettle.name, std::nullopt);
    EXPECT_THAT(kettle.teas, testing::ElementsAre("green"));
    EXPECT_EQ(kitchen_rows[0].form.row_count, kettle_rows.rows.size());
}

TEST(SettingRows, LetASectionInherit) {
    Kettle kettle = kettle_rows.read(Config{"{cups: 4, name: Polly, teas: []}"}.root());
    kettle_rows.update(kettle, Config{"{tank: {volume: 7}, heat: LOW}"}.root());
    EXPECT_EQ(kettle.cups, 4);
    EXPECT_EQ(kettle.volume, 7);
    EXPECT_EQ(kettle.heat, Kettle::Heat::low);
    EXPECT_EQ(kettle.name, "Polly");
    EXPECT_THAT(kettle.teas, testing::IsEmpty());
}

TEST(SettingRows, RefuseWhatDoesNotFitTheirMember) {
    for (const auto& [yaml, problem] : std::initializer_list<std::pair<Bytes, std::string>>{
             {"cups: 256", "config:1: cups: '256' is not a whole number from 0 to 255"},
             {"cups: 0", "config:1: cups: it must be at least 1"},
             {"heat: tepid", "config:1: heat: 'tepid' is not one of: low, high"},
         }) {
        const Config config{yaml};
        EXPECT_EQ(error_of([&] { kettle_rows.read(config.root()); }), problem);
    }
}

}  // namespace
}  // namespace hornbill
