package sched

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

type vars = map[string]string

func fakeHost(cores int, env, files vars, command string) host {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return host{
		name:     "n2.example.org",
		affinity: cores,
		root:     root,
		getenv:   func(name string) string { return env[name] },
		onPath:   func(name string) bool { return name == command },
	}
}

func TestCPUs(t *testing.T) {
	for _, c := range []struct {
		name       string
		cores      int
		env, files vars
		command    string
		want       int
		why        string
	}{
		{name: "workstation", cores: 64, want: 64, why: "may run on"},
		{name: "variables outside a job", cores: 64, env: vars{"NCPUS": "2"}, want: 64},
		{name: "login node", cores: 64, command: "bsub", want: 6, why: "login node: bsub"},
		{name: "small login node", cores: 4, command: "sbatch", want: 1, why: "login node"},
		{name: "slurm -c", cores: 64, command: "sbatch", want: 8, why: "SLURM_CPUS_PER_TASK=8",
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "8", "SLURM_CPUS_ON_NODE": "16"}},
		{name: "slurm -n", cores: 64, env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_ON_NODE": "16"}, want: 16},
		{name: "affinity is tighter", cores: 2, env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_ON_NODE": "16"}, want: 2},
		{name: "nonsense", cores: 64, want: 64,
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "0", "SLURM_CPUS_ON_NODE": "many"}},
		{name: "salloc on a login node", cores: 64, want: 6, why: "salloc",
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "32", "SLURM_JOB_CPUS_PER_NODE": "32"}},
		{name: "salloc on a compute node", cores: 64, want: 32,
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "32", "SLURMD_NODENAME": "n2"}},
		{name: "grid engine", cores: 64, command: "qsub", env: vars{"JOB_ID": "1", "NSLOTS": "16"}, want: 16, why: "NSLOTS=16"},
		{name: "grid engine on two hosts", cores: 64, command: "qsub", want: 4,
			env:   vars{"JOB_ID": "1", "NSLOTS": "12", "PE_HOSTFILE": "/spool/pe_hostfile"},
			files: vars{"spool/pe_hostfile": "n1 8 all.q@n1 UNDEFINED\nn2.example.org 4 all.q@n2 UNDEFINED"}},
		{name: "another program's JOB_ID", cores: 64, command: "qsub", env: vars{"JOB_ID": "1"}, want: 6, why: "login node"},
		{name: "pbs", cores: 64, env: vars{"PBS_JOBID": "1.s", "NCPUS": "3"}, want: 3, why: "NCPUS=3"},
		{name: "torque", cores: 64, env: vars{"PBS_JOBID": "1.s", "PBS_NUM_PPN": "5"}, want: 5},
		{name: "lsf on two hosts", cores: 64, want: 4,
			env: vars{"LSB_JOBID": "1", "LSB_MCPU_HOSTS": "n1 8 n2 4", "LSB_DJOB_NUMPROC": "12"}},
		{name: "lsf under another name", cores: 64, want: 12,
			env: vars{"LSB_JOBID": "1", "LSB_MCPU_HOSTS": "a 8 b", "LSB_DJOB_NUMPROC": "12"}},
		{name: "cgroup 2, quota on a parent", cores: 64, want: 3, why: "cgroup", files: vars{
			"proc/self/cgroup":                     "0::/user.slice/job",
			"sys/fs/cgroup/user.slice/cpu.max":     "250000 100000",
			"sys/fs/cgroup/user.slice/job/cpu.max": "max 100000"}},
		{name: "cgroup 1 in a container", cores: 64, want: 1, files: vars{
			"proc/self/cgroup":                            "3:cpuset:/x\n2:cpu,cpuacct:/docker/1f",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000"}},
		{name: "cgroup 1 on RHEL 7", cores: 64, want: 2, files: vars{
			"proc/self/cgroup": "4:cpuacct,cpu:/user.slice",
			"sys/fs/cgroup/cpu,cpuacct/user.slice/cpu.cfs_quota_us":  "200000",
			"sys/fs/cgroup/cpu,cpuacct/user.slice/cpu.cfs_period_us": "100000"}},
		{name: "cgroup 1, no quota", cores: 64, want: 64, files: vars{
			"proc/self/cgroup":                    "1:cpu:/",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us":  "-1",
			"sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"}},
	} {
		n, why := fakeHost(c.cores, c.env, c.files, c.command).cpus()
		if n != c.want || !strings.Contains(why, c.why) {
			t.Errorf("%s: %d (%s), want %d (…%s…)", c.name, n, why, c.want, c.why)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	for _, c := range []struct {
		name  string
		files vars
		want  int64 // 0 if there is no limit
	}{
		{"no cgroups", nil, 0},
		{"ulimit -v", vars{
			"proc/self/limits": "Max locked memory  8388608  8388608  bytes\nMax address space  1536000000  unlimited  bytes",
			"proc/self/status": "VmPeak:\t 1400000 kB\nVmSize:\t 1300000 kB"}, 200_000 << 10},
		{"no ulimit -v", vars{"proc/self/limits": "Max address space  unlimited  unlimited  bytes\nMax file locks  5  5  locks"}, 0},
		{"version 2, no limit", vars{"proc/self/cgroup": "0::/job", "sys/fs/cgroup/job/memory.max": "max"}, 0},
		{"version 2 in a container", vars{"proc/self/cgroup": "0::/", "sys/fs/cgroup/memory.max": "4096"}, 4096},
		{"version 2, tighter above", vars{
			"proc/self/cgroup":                       "0::/job/step/task",
			"sys/fs/cgroup/job/memory.max":           "8589934592",
			"sys/fs/cgroup/job/step/memory.max":      "17179869184",
			"sys/fs/cgroup/job/step/task/memory.max": "max"}, 8 << 30},
		{"version 1, no limit", vars{
			"proc/self/cgroup":                           "5:memory:/",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712"}, 0},
		{"version 1 beside version 2", vars{
			"proc/self/cgroup":                                 "6:cpu:/other\n5:memory:/slurm\n0::/",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":       "9223372036854771712",
			"sys/fs/cgroup/memory/other/memory.limit_in_bytes": "4096",
			"sys/fs/cgroup/memory/slurm/memory.limit_in_bytes": "524288000"}, 500 << 20},
	} {
		limit, known := fakeHost(1, nil, c.files, "").memoryLimit()
		if limit != c.want || known != (c.want > 0) {
			t.Errorf("%s: %d (known: %v), want %d", c.name, limit, known, c.want)
		}
	}
}

func TestJobID(t *testing.T) {
	for want, env := range map[string]vars{
		"":               {},
		"slurm 7":        {"SLURM_JOB_ID": "7", "PBS_JOBID": "7"},
		"slurm 123_0":    {"SLURM_JOB_ID": "127", "SLURM_ARRAY_JOB_ID": "123", "SLURM_ARRAY_TASK_ID": "0"},
		"pbs 9[2].admin": {"PBS_JOBID": "9[2].admin"},
		"gridengine 8":   {"JOB_ID": "8", "NSLOTS": "1", "SGE_TASK_ID": "undefined"},
		"gridengine 8.2": {"JOB_ID": "8", "NSLOTS": "1", "SGE_TASK_ID": "2"},
		"lsf 5":          {"LSB_JOBID": "5", "LSB_JOBINDEX": "0"},
		"lsf 5[3]":       {"LSB_JOBID": "5", "LSB_JOBINDEX": "3"},
	} {
		if got := fakeHost(1, env, nil, "").jobID(); got != want {
			t.Errorf("%v: got %q, want %q", env, got, want)
		}
	}
}

func TestThisHost(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "42")
	t.Setenv("SLURM_ARRAY_JOB_ID", "")
	t.Setenv("SLURM_CPUS_PER_TASK", "1")
	if n, why := CPUs(); n != 1 {
		t.Errorf("%d of %d CPUs (%s), want 1", n, runtime.NumCPU(), why)
	}
	if id := JobID(); id != "slurm 42" {
		t.Errorf("job id %q", id)
	}
}
