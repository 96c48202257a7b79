"""A hunt on a real Slurm of two nodes, which the test starts in a network namespace of its own."""

import os
import shutil
import socket
import subprocess
import unittest

from archives import Hunt, stateful_rules, usual_archive, usual_run
from harness import HORNBILL, TIME_LIMIT_S, Run, assert_same_logs, new_directory, succeed
from hosts import Host, can_make_hosts, wait_for

NODES = ("one", "two")
CONFIG = """
ClusterName=test
SlurmctldHost={host}(10.9.0.1)
AuthInfo=socket={top}/munge.socket
SlurmUser=root
StateSaveLocation={top}
SlurmctldPidFile={top}/slurmctld.pid
SlurmdPidFile={top}/%n.pid
SlurmdSpoolDir={top}/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=one NodeHostname={host} NodeAddr=10.9.0.1 Port=17001 CPUs=2
NodeName=two NodeHostname={host} NodeAddr=10.9.0.1 Port=17002 CPUs=2
PartitionName=hunters Nodes=one,two Default=YES State=UP
"""
# It runs before each job, and holds the first slice that comes to the second node.
PROLOG = """#!/bin/sh
echo "$SLURMD_NODENAME $SLURM_JOB_NAME" >>{top}/jobs
if [ "$SLURMD_NODENAME $SLURM_JOB_NAME" = "two hunt-slice" ]; then
    touch {top}/held
    while [ -e {top}/held ]; do sleep 0.1; done
    kill -9 $PPID
fi
"""


@unittest.skipUnless(shutil.which("slurmctld") and can_make_hosts(), "needs Slurm, and root")
class Slurm(unittest.TestCase):
    def setUp(self):
        self.top = top = new_directory()
        (top / "prolog").write_text(PROLOG.format(top=top))
        (top / "prolog").chmod(0o755)
        (top / "slurm.conf").write_text(
            CONFIG.format(top=top, host=socket.gethostname().split(".")[0])
            + f"TaskProlog={top}/prolog\n")
        (top / "munge.key").write_bytes(os.urandom(128))
        (top / "munge.key").chmod(0o600)
        self.environment = {**os.environ, "SLURM_CONF": str(top / "slurm.conf")}

        # Slurm resolves no name on a machine that has only a loopback address.
        self.host = Host()
        self.addCleanup(self.host.close)
        for command in ("link add near type veth peer name far", "link set far up",
                        "address add 10.9.0.1/24 dev near", "link set near up"):
            self.host.run(f"ip {command}")
        self.start("munged", "--foreground", "--force", f"--socket={top}/munge.socket",
                   f"--key-file={top}/munge.key", f"--pid-file={top}/munge.pid",
                   f"--seed-file={top}/munge.seed")
        wait_for((top / "munge.socket").exists, "munged")
        self.start("slurmctld", "-D")
        self.nodes = {name: self.start("slurmd", "-D", "-N", name) for name in NODES}
        wait_for(lambda: self.slurm("sinfo", "-hN", "-o", "%t").split() == ["idle"] * 2, "nodes")
        self.addCleanup(self.slurm, "scancel", "--user=root")

    def start(self, *command):
        name = os.path.basename(command[0])
        with self.host.entered(), (self.top / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def slurm(self, *command):
        with self.host.entered():
            return succeed(*command, env=self.environment)

    def test_a_node_is_lost_on_the_way(self):
        hunt = Hunt(usual_archive(), "-S", stateful_rules(), "--tasks", "4", "--slurm")
        with self.host.entered():
            refused = hunt.run("--", "--partition=absent", status=1, env=self.environment)
        self.assertIn("sbatch has failed", refused.stderr)

        leader = self.start(*hunt.command, "--", "--partition=hunters")
        wait_for((self.top / "held").exists, "a slice on the second node")
        self.nodes["two"].kill()
        self.slurm("scontrol", "update", "nodename=two", "state=down", "reason=stopped")
        (self.top / "held").unlink()
        status = leader.wait(TIME_LIMIT_S)
        said = (self.top / f"{HORNBILL.name}.log").read_text()
        self.assertEqual(status, 0, said)
        self.assertIn("submitting what is missing again", said)
        jobs = (self.top / "jobs").read_text().splitlines()
        self.assertLessEqual({"two hunt-survey", "one hunt-slice", "one hunt-merge"}, set(jobs))
        assert_same_logs(usual_run(), Run("", "", hunt.logs), also=["names.lst"])


if __name__ == "__main__":
    unittest.main()
