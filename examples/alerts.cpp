// Feeds two packets from memory to Hornbill, and prints the alerts.
//
//     c++ -std=c++17 alerts.cpp $(pkg-config --cflags --libs hornbill) -o alerts
//     ./alerts alerts.rules
#include <hornbill.h>

#include <iostream>
#include <stdexcept>

using hornbill::Inspector;
using namespace std::literals;

// IPv4 and UDP, from 10.0.0.1:5000 to 10.0.0.2:7, with five bytes to follow.
const auto headers =
    "\x45\0\0\x21\0\0\0\0\x40\x11\x66\xca\x0a\0\0\x01\x0a\0\0\x02"
    "\x13\x88\0\x07\0\x0d\0\0"s;
constexpr std::uint16_t raw_ip = 101;

int main(int count, char** words) try {
    Inspector::Options options;
    options.rule_files = count > 1 ? words[1] : "alerts.rules";
    options.on_warning = [](std::string_view text) { std::cerr << text << '\n'; };
    Inspector inspector{options};

    const std::vector<std::string> packets{headers + "quiet", headers + "hello"};
    auto next = packets.begin();
    const Inspector::Counters counters = inspector.run(
        [&]() -> std::optional<Inspector::Packet> {
            if (next == packets.end()) return std::nullopt;
            return Inspector::Packet{*next++, std::chrono::system_clock::now(), raw_ip};
        },
        [](const Inspector::Alert& alert) {
            std::cout << "sid " << alert.sid << ": " << alert.signature << '\n';
            std::cout << alert.json << '\n';
        });
    std::cout << counters.at("decoder.pkts") << " packets\n";
} catch (const std::runtime_error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
