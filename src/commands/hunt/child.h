#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/messages.h"

namespace hornbill::hunt {

// A process. One that is still running is ended with this.
class Child {
public:
    // A copy of this one, which must have no other thread. What it throws is said to `messages`.
    Child(const std::function<void()>& work, Messages& messages);
    // A program, which is looked for in the PATH.
    Child(const std::vector<std::string>& command, Messages& messages);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    // It is readable once the child has ended, or a program has printed something.
    int descriptor() const { return heard_.get(); }
    // Waits no longer than this. Returns whether it has ended.
    bool has_ended(std::chrono::milliseconds patience);
    void wait();

    // These are for after its end.
    bool has_succeeded() const { return status_ == 0; }
    // That which ended it, or 0.
    int signal() const;
    const std::string& output() const { return output_; }

private:
    void start(const std::function<void(int pipe)>& work, Messages& messages);

    Descriptor heard_;
    pid_t pid_ = 0;  // until it has ended
    int status_ = 0;
    std::string output_;
};

}  // namespace hornbill::hunt
