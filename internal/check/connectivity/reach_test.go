package connectivity_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
)

func openOnPurpose(r *ct.Rig) { r.Target.Settings.Posture.NoLogin = true }

var _ = ct.Add(
	ct.Case{
		ID: "net.dns", Want: "critical", Detail: "no such host", Incomplete: true,
		BadRig:  func(r *ct.Rig) { r.Host = "nowhere.example" },
		GoodRig: func(r *ct.Rig) { r.Host = "localhost" },
	},
	ct.Case{ID: "net.tcp", Want: "critical", Detail: "refused", Incomplete: true, BadRig: func(r *ct.Rig) { r.Down = true }},
	ct.Case{
		ID: "net.scheme", Want: "critical",
		BadRig:  ct.Rigs(ct.Public, openOnPurpose),
		GoodRig: func(r *ct.Rig) { r.Host, r.Hosts["service.example"] = "service.example", "172.18.0.2" },
	},
)
