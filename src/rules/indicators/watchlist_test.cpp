#include "rules/indicators/watchlist.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "rules/indicators/reader.h"
#include "rules/indicators/url.h"

namespace hornbill::ioc {
namespace {

using LineSet = std::multiset<std::uint32_t>;

Watchlist watchlist_of(std::string_view list) {
    Watchlist watchlist;
    watchlist.begin_file("list");
    read_indicators(list,
                    {[&](const Indicator& each, std::size_t line) { watchlist.add(each, line); },
                     [](std::string_view text, auto, auto) { ADD_FAILURE() << text; }});
    watchlist.finish();
    return watchlist;
}

template <typename Find, typename... Arguments>
LineSet lines_found(const Watchlist& watchlist, Find find, const Arguments&... arguments) {
    Sightings found;
    (watchlist.*find)(arguments..., found);
    LineSet lines;
    for (const Sighting& each : found) lines.insert(each.line);
    return lines;
}

TEST(Watchlist, ADomainHasItsSubdomainsAndItsFirstLine) {
    const Watchlist list = watchlist_of("evil.test\nb.evil.test\nEVIL.test");
    for (const auto& [name, lines] :
         std::vector<std::pair<std::string, LineSet>>{{"evil.test", {1}},
                                                      {"a.b.evil.test", {1, 2}},
                                                      {std::string(300, 'a') + ".evil.test", {1}},
                                                      {"notevil.test", {}},
                                                      {"evil.test.other", {}},
                                                      {"test", {}}})
        EXPECT_EQ(lines_found(list, &Watchlist::find_name, name), lines) << name;
}

TEST(Watchlist, AUrlHasItsQueriesAndADirectoryItsFiles) {
    const Watchlist list = watchlist_of("http://a.test/My%20file\na.test/q?x=1&y\na.test:81/kit/");
    for (const auto& [target, lines] :
         std::vector<std::pair<std::string, LineSet>>{{"/my%20%46ile", {1}},
                                                      {"/My%20file?a=/", {1}},
                                                      {"/My%20file2", {}},
                                                      {"/q?x=1&amp;y", {2}},
                                                      {"/q", {}},
                                                      {"/q?x=2", {}},
                                                      {"/kit/", {3}},
                                                      {"/kit/a/b?c", {3}},
                                                      {"/kitten", {}}}) {
        std::string url = "a.test";
        append_target(url, target);
        EXPECT_EQ(lines_found(list, &Watchlist::find_url, url), lines) << target;
    }
}

TEST(Watchlist, ARangeHasJustItsAddresses) {
    const Watchlist list = watchlist_of("0.0.0.3-0.0.1.200\n0.0.1.0/24\n::-::ffff\n255.0.0.0/8");
    for (std::uint32_t number = 0; number < 600; ++number) {
        LineSet lines;
        if (number >= 3 && number <= 456) lines.insert(1);
        if (number / 256 == 1) lines.insert(2);
        EXPECT_EQ(lines_found(list, &Watchlist::find_address, Address::v4(number), std::nullopt),
                  lines);
    }
    EXPECT_EQ(lines_found(list, &Watchlist::find_address, Address{6, 0, 5}, std::nullopt),
              LineSet{3});
    EXPECT_EQ(lines_found(list, &Watchlist::find_address, Address::v4(UINT32_MAX), std::nullopt),
              LineSet{4});
}

TEST(Watchlist, APortCountsWhereOneIsKnown) {
    const Watchlist list = watchlist_of("0.0.0.9:80\n0.0.0.9:443");
    const auto at = [&](std::optional<std::uint16_t> port) {
        return lines_found(list, &Watchlist::find_address, Address::v4(9), port);
    };
    EXPECT_EQ(at(443), LineSet{2});
    EXPECT_EQ(at(22), LineSet{});
    EXPECT_EQ(at(std::nullopt), (LineSet{1, 2}));
}

TEST(Watchlist, FindsEachOfManyAndNoOther) {
    std::string text;
    for (int number = 1; number <= 2000; ++number) text += fmt::format("a{}.test\n", number);
    const Watchlist list = watchlist_of(text);
    for (std::uint32_t number = 1; number <= 4000; ++number)
        EXPECT_EQ(lines_found(list, &Watchlist::find_name, fmt::format("a{}.test", number)),
                  number <= 2000 ? LineSet{number} : LineSet{});
}

}  // namespace
}  // namespace hornbill::ioc
