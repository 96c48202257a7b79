#pragma once

#include <functional>
#include <memory>
#include <string>

#include "config/setting.h"
#include "output/stats_record.h"

namespace hornbill {

// `metrics.listen`, as ADDRESS:PORT.
std::string read_listening_address(const Setting& setting);

// While it lives, threads of its own answer /metrics and /healthz over HTTP.
class MetricsServer {
public:
    // Each thread calls `prepare` first. `count` may wait for the workers; it is called at most
    // once a second, however many ask. Throws an Error if the address cannot be had.
    MetricsServer(const std::string& address, std::function<StatsReport()> count,
                  std::function<void()> prepare);
    MetricsServer(const MetricsServer&) = delete;
    MetricsServer& operator=(const MetricsServer&) = delete;
    ~MetricsServer();

private:
    class Site;

    std::unique_ptr<Site> site_;
};

}  // namespace hornbill
