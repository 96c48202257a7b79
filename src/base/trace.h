#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <ctime>
#include <span>
#include <vector>

#include "base/milestone.h"

namespace hornbill {

inline std::chrono::nanoseconds thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

// What a thread of the pipeline spends its time on.
enum class Stage : std::uint8_t {
    starting,
    reading,  // in turn
    dealing,  // with the reading that needs no turn
    sequencing,
    decoding,
    inspecting,
    deciding,
    merging,
    writing,
    waking,
};

// One thread's work, and what it had to wait for, to be replayed on more cores. All its waits go
// through this. Unless it has been told to record, it only passes them on.
class alignas(64) Trace {
public:
    // How far a signal has come.
    struct Mark {
        std::uint64_t value = 0, fraction = 0;

        auto operator<=>(const Mark&) const = default;
    };
    struct Step {
        enum class Kind : std::uint8_t { work, await, raise };

        Kind kind;
        Stage stage{};
        std::chrono::nanoseconds time{};
        const void* signal = nullptr;
        Mark mark{};
    };

    // All but `steps` are for the thread itself.
    void record() {
        is_recording_ = true;
        resume();
    }
    void turn_to(Stage stage) {
        pause();
        stage_ = stage;
    }

    void wait(Milestone& milestone, std::uint64_t value) {
        pause();
        milestone.wait_for(value);
        note_wait(&milestone, {value});
        resume();
    }
    void reach(Milestone& milestone, std::uint64_t value) {
        pause();
        note_raise(&milestone, {value});
        milestone.reach(value);
        resume();
    }

    // For other signals. The time between the first two is not work: a replay has its own cost
    // for falling asleep and waking.
    void pause() {
        if (!is_recording_) return;
        const std::chrono::nanoseconds before = since_;
        resume();
        steps_.push_back({Step::Kind::work, stage_, since_ - before});
    }
    void resume() {
        if (is_recording_) since_ = thread_cpu_time();
    }
    void note_wait(const void* signal, Mark mark) { note(Step::Kind::await, signal, mark); }
    void note_raise(const void* signal, Mark mark) { note(Step::Kind::raise, signal, mark); }

    std::span<const Step> steps() const { return steps_; }

private:
    void note(Step::Kind kind, const void* signal, Mark mark) {
        if (is_recording_) steps_.push_back({.kind = kind, .signal = signal, .mark = mark});
    }

    bool is_recording_ = false;
    Stage stage_ = Stage::starting;
    std::chrono::nanoseconds since_{};
    std::vector<Step> steps_;
};

}  // namespace hornbill
