#include "service/confinement.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <functional>

#include "testing/support.h"

namespace hornbill {
namespace {

// The `errno` of a call that a confined child makes in `directory`, or 0.
int outcome_when_confined(const std::filesystem::path& directory,
                          const std::function<int()>& call) {
    const pid_t child = fork();
    if (child == 0) {
        std::filesystem::current_path(directory);
        Confinement confinement;
        confinement.allow_the_system();
        confinement.allow(Confinement::Access::read, "rules");
        confinement.allow_around(Confinement::Access::write, "logs/link");
        confinement.allow_around(Confinement::Access::write, "/dev/stdout");
        confinement.allow_around(Confinement::Access::remove, "run/pid");
        confinement.enforce();
        std::_Exit(call() < 0 ? errno : 0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(Confinement, LeavesOnlyWhatIsAllowed) {
    if (!Confinement::is_possible()) GTEST_SKIP() << "there is no Landlock";
    const ScratchDirectory scratch;
    const std::filesystem::path top = scratch.path();
    for (const char* name : {"rules/a", "logs/a", "logs/store/a", "run/pid", "far/a", "other/a"}) {
        create_directories((top / name).parent_path());
        std::ofstream{top / name} << "text";
    }
    create_symlink("../far/absent", top / "logs/link");
    const auto opening = [](const char* path, int flags) {
        return [=] { return open(path, flags, 0600); };
    };
    struct Row {
        const char* name;
        std::function<int()> call;
        int outcome;
    };
    for (const Row& row : std::vector<Row>{
             {"reading rules", opening("rules/a", O_RDONLY), 0},
             {"writing rules", opening("rules/a", O_WRONLY), EACCES},
             {"making a log", opening("logs/b", O_WRONLY | O_CREAT), 0},
             {"making one through a link", opening("logs/link", O_WRONLY | O_CREAT), 0},
             {"moving within the logs", [] { return rename("logs/a", "logs/store/b"); }, 0},
             {"reading elsewhere", opening("other/a", O_RDONLY), EACCES},
             {"reading by way of the logs", opening("logs/../other/a", O_RDONLY), EACCES},
             {"listing elsewhere", opening("other", O_RDONLY), EACCES},
             {"writing elsewhere", opening("other/a", O_WRONLY), EACCES},
             {"making a file elsewhere", opening("other/b", O_WRONLY | O_CREAT), EACCES},
             {"removing elsewhere", [] { return unlink("other/a"); }, EACCES},
             {"fetching from elsewhere", [] { return rename("other/a", "logs/c"); }, EACCES},
             {"another device", opening("/dev/zero", O_RDONLY), EACCES},
             {"writing beside the PID file", opening("run/b", O_WRONLY | O_CREAT), EACCES},
             {"removing the PID file", [] { return unlink("run/pid"); }, 0},
             {"starting a program", [] { return execl("/usr/bin/true", "true", nullptr); }, EACCES},
         })
        EXPECT_EQ(outcome_when_confined(top, row.call), row.outcome) << row.name;
}

}  // namespace
}  // namespace hornbill
