-- The ledger of a file store, as its release wrote it. Never edit or regenerate it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0008');
CREATE TABLE api_keys (
	tenant TEXT NOT NULL, 
	key_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created_by TEXT NOT NULL, 
	secret_hash BLOB NOT NULL, 
	sequence BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	name TEXT, 
	agent TEXT, 
	subject_kind TEXT, 
	subject_id TEXT, 
	subject_hash BLOB, 
	requests_per_minute BIGINT, 
	expires_at BIGINT, 
	revoked_at BIGINT, 
	PRIMARY KEY (tenant, key_id)
);
CREATE TABLE audit_chains (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant)
);
INSERT INTO "audit_chains" VALUES('acme',4,X'622C62F1411F5AB3C131177B5F977618A20C02EDB7D36555867A30CCFA0B7B05');
CREATE TABLE audit_decisions (
	tenant TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	PRIMARY KEY (tenant, decision, sequence)
);
CREATE TABLE audit_events (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	recorded_at BIGINT NOT NULL, 
	header TEXT NOT NULL, 
	details TEXT, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant, sequence)
);
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"file","result_count":null,"blanks":[],"details_digest":"74775394323ebcf714eae5c441305ada8ebe614fb2c81e079f803813f0f4bb8f"}','{"salt":"22dcff1096e5defc6a27cdcd7c053296","request_id":"56d4628fc0e9467ab57ef899249055b7","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"boss","disclosed":{"boss":"raw"},"links":[],"reason":null,"effective_at":null}',X'C298BF859E20DE17F0FD2E65BEB5BFB42687D213400118B02BDA47AF14EBE3D0');
INSERT INTO "audit_events" VALUES('acme',2,1893456000000000,'{"format":1,"tenant":"acme","sequence":2,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"file","result_count":null,"blanks":[],"details_digest":"ef13ac87dcfe42d93260a932ef12de397f9ad231dd0e3679af28761e2a3e1d88"}','{"salt":"24cedfdff6802cba967baf32d1b526ca","request_id":"56d4628fc0e9467ab57ef899249055b7","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"job","disclosed":{"job":"raw"},"links":[],"reason":null,"effective_at":null}',X'2F82BCB678E847016F3D8924E41C8AEEE502E10BFE7E9CD64DFB04EBF96ED281');
INSERT INTO "audit_events" VALUES('acme',3,1893456000000000,'{"format":1,"tenant":"acme","sequence":3,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"file","result_count":null,"blanks":[],"details_digest":"87917940b67d9630f4710703fb55ac1384a7e097c625207d4c466efb8c6abe9e"}','{"salt":"d7d8ce971e40ba0f36a2d10aa527503b","request_id":"56d4628fc0e9467ab57ef899249055b7","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"long","disclosed":{"long":"raw"},"links":[],"reason":null,"effective_at":null}',X'40DEA6C6034E1FFCB9750C30126BE0965A67F5909052EC43F2DFA394FD544FED');
INSERT INTO "audit_events" VALUES('acme',4,1893456000000000,'{"format":1,"tenant":"acme","sequence":4,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"file","result_count":null,"blanks":[],"details_digest":"eb7669d9bb7a5fb8f303ab274eb95624c28f73b47b7473021a8565d95c9bf43c"}','{"salt":"ae3f5435569d165950b35ada83a05967","request_id":"a2e1e91e6ae749618f7b43f893dfdb40","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'622C62F1411F5AB3C131177B5F977618A20C02EDB7D36555867A30CCFA0B7B05');
CREATE TABLE audit_spans (
	tenant TEXT NOT NULL, 
	last_sequence BIGINT NOT NULL, 
	earliest BIGINT NOT NULL, 
	latest BIGINT NOT NULL, 
	PRIMARY KEY (tenant, last_sequence)
);
CREATE TABLE audit_tags (
	tenant TEXT NOT NULL, 
	tag BIGINT NOT NULL, 
	sequence BIGINT NOT NULL, 
	is_direct BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, tag, sequence)
)
 WITHOUT ROWID

;
INSERT INTO "audit_tags" VALUES('acme',-8420254503780408299,3,1);
INSERT INTO "audit_tags" VALUES('acme',-8365926966151744161,1,1);
INSERT INTO "audit_tags" VALUES('acme',-8365926966151744161,2,1);
INSERT INTO "audit_tags" VALUES('acme',-8365926966151744161,3,1);
INSERT INTO "audit_tags" VALUES('acme',-8365926966151744161,4,1);
INSERT INTO "audit_tags" VALUES('acme',-8335642384659186547,1,1);
INSERT INTO "audit_tags" VALUES('acme',-8335642384659186547,2,1);
INSERT INTO "audit_tags" VALUES('acme',-8335642384659186547,3,1);
INSERT INTO "audit_tags" VALUES('acme',-7112542528340545695,1,1);
INSERT INTO "audit_tags" VALUES('acme',-2211257496537877649,2,1);
INSERT INTO "audit_tags" VALUES('acme',45584060776520455,4,1);
INSERT INTO "audit_tags" VALUES('acme',904417314937577643,1,1);
INSERT INTO "audit_tags" VALUES('acme',904417314937577643,2,1);
INSERT INTO "audit_tags" VALUES('acme',904417314937577643,3,1);
INSERT INTO "audit_tags" VALUES('acme',904417314937577643,4,1);
INSERT INTO "audit_tags" VALUES('acme',4419234380294668698,1,1);
INSERT INTO "audit_tags" VALUES('acme',4419234380294668698,2,1);
INSERT INTO "audit_tags" VALUES('acme',4419234380294668698,3,1);
INSERT INTO "audit_tags" VALUES('acme',4419234380294668698,4,1);
INSERT INTO "audit_tags" VALUES('acme',5331729680919205679,4,1);
CREATE TABLE catalog (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	first_sequence BIGINT NOT NULL, 
	sequence BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	partition TEXT NOT NULL, 
	backend TEXT NOT NULL, 
	handle TEXT NOT NULL, 
	subject_kind TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	type TEXT NOT NULL, 
	sensitivity TEXT NOT NULL, 
	retention_policy TEXT NOT NULL, 
	source_kind TEXT NOT NULL, 
	creator TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	writer_session TEXT, 
	writer_task TEXT, 
	bound_to TEXT, 
	superseded_by TEXT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	stored_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	valid_from BIGINT, 
	valid_to BIGINT, 
	plain_until BIGINT, 
	source_priority BIGINT, 
	confidence DOUBLE, 
	subject_hash BLOB NOT NULL, 
	source_hash BLOB NOT NULL, 
	body_hash BLOB NOT NULL, 
	statement_hash BLOB NOT NULL, 
	dedupe_hash BLOB, 
	slot_hash BLOB, 
	value_hash BLOB, 
	PRIMARY KEY (tenant, memory_id)
);
INSERT INTO "catalog" VALUES('acme','boss',1,1,1,298,'active','3b5a6e45c6b48d8ff82a39399a5b8afd','file','01a2ae80c50ae9bff717d02ac7ae32bc','user','ana','user','relationship','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'04B819FBFDB21441B625B4D50E96B785',X'6BBEF96A6B55FE253B500B51385EFBAC',X'38FE9F4B53D2B96416905C4DD3D6847A',X'AF042D8AB7721CD8D0A26EB0A2916142',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','job',1,2,2,243,'active','3b5a6e45c6b48d8ff82a39399a5b8afd','file','01a2ae80c50a2e3c46fc85e6dce5c3d1','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'04B819FBFDB21441B625B4D50E96B785',X'6BBEF96A6B55FE253B500B51385EFBAC',X'123B277AF5CE96D7D54AD1F330EC8C73',X'0C811F0AE245DE4C913A613D396D6312',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','long',1,3,3,240,'active','3b5a6e45c6b48d8ff82a39399a5b8afd','file','01a2ae80c50bc7ddf03f149c31fe53f3','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'04B819FBFDB21441B625B4D50E96B785',X'6BBEF96A6B55FE253B500B51385EFBAC',X'B1A578DF6325C77A857A827295D1F231',X'BE03FC769CEE30F67A609F79310ADD12',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','tea',1,4,4,232,'active','3b5a6e45c6b48d8ff82a39399a5b8afd','file','01a2ae80c5375a7bb5743f7da4bca4b2','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'04B819FBFDB21441B625B4D50E96B785',X'6BBEF96A6B55FE253B500B51385EFBAC',X'052BBB191AB47C278AF00B755F364409',X'DD0D4B4CB44CC6C491163254E38A45E4',NULL,NULL,NULL);
CREATE TABLE content_blocks (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	is_sealed BOOLEAN NOT NULL, 
	records INTEGER NOT NULL, 
	total_length BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE content_postings (
	block_id BIGINT NOT NULL, 
	term TEXT NOT NULL, 
	entries TEXT NOT NULL, 
	PRIMARY KEY (block_id, term)
)
 WITHOUT ROWID

;
CREATE TABLE content_records (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	block_id BIGINT NOT NULL, 
	memory_id TEXT NOT NULL, 
	length INTEGER NOT NULL, 
	sequence TEXT NOT NULL, 
	counts TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE erasures (
	tenant TEXT NOT NULL, 
	handle TEXT NOT NULL, 
	hidden_at BIGINT NOT NULL, 
	blanked_to BIGINT NOT NULL, 
	counts TEXT NOT NULL, 
	work TEXT, 
	scrub TEXT, 
	due_at BIGINT, 
	PRIMARY KEY (tenant, handle)
);
CREATE TABLE legal_holds (
	tenant TEXT NOT NULL, 
	hold_id TEXT NOT NULL, 
	covers TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	credential TEXT NOT NULL, 
	subject_kind TEXT, 
	subject_id TEXT, 
	memory_id TEXT, 
	placed_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, hold_id)
);
CREATE TABLE lineage (
	tenant TEXT NOT NULL, 
	source_id TEXT NOT NULL, 
	relation TEXT NOT NULL, 
	target_id TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	was_seen BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, source_id, relation, target_id)
)
 WITHOUT ROWID

;
CREATE TABLE meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "meta" VALUES('hash_secret','cc604ddf83bf006a25412aec6613927a7dc7d4501bf65387859a3733ec79fa9a');
INSERT INTO "meta" VALUES('signing_seed','dffa59f83b7e46e71be9c6fe2e6a5e2691169038e4604a98bcff7db527719804');
INSERT INTO "meta" VALUES('serving_backend','file');
CREATE TABLE owed (
	tenant TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	backend TEXT NOT NULL, 
	partition TEXT NOT NULL, 
	handle TEXT, 
	purge_of TEXT, 
	is_removal BOOLEAN NOT NULL, 
	due_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, "key")
)
 WITHOUT ROWID

;
CREATE TABLE recoveries (
	tenant TEXT NOT NULL, 
	recovery_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	selected_by TEXT NOT NULL, 
	selector_hash BLOB NOT NULL, 
	sequence BIGINT NOT NULL, 
	started_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, recovery_id)
);
CREATE TABLE recovery_items (
	tenant TEXT NOT NULL, 
	recovery_id TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	earlier_state TEXT NOT NULL, 
	first_sequence BIGINT NOT NULL, 
	sequence BIGINT NOT NULL, 
	first_bad BIGINT, 
	last_bad BIGINT, 
	good_version BIGINT, 
	reason TEXT, 
	undo TEXT, 
	PRIMARY KEY (tenant, recovery_id, memory_id)
);
CREATE TABLE retries (
	tenant TEXT NOT NULL, 
	key_hash BLOB NOT NULL, 
	sequence BIGINT NOT NULL, 
	body_hash BLOB, 
	memory_id TEXT NOT NULL, 
	resolution TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, key_hash, sequence)
)
 WITHOUT ROWID

;
INSERT INTO "retries" VALUES('acme',X'726D014F4C0176B269D130DDC01392CC',1,X'ECB40CEF6511ADF8DCD6C4B30EDB84CF','boss','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'7ADB6FD9E0A60D473ED5F0AE21B59DAB',4,X'17FCA9A871255DEFF65E455AC14EDFED','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'BEA4FF9CFBF3394E51B343E4A7DA5216',3,X'18801984798FCFF6756FAD46351527CB','long','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'CCC121FD1CD3F9A163669F89198F5990',2,X'45CD8D936E5F091471D65A4F828DB9E1','job','created',1893542400000000);
CREATE TABLE review_ties (
	tenant TEXT NOT NULL, 
	memory_hash BLOB NOT NULL, 
	review_id TEXT NOT NULL, 
	PRIMARY KEY (tenant, memory_hash, review_id)
);
CREATE TABLE reviews (
	tenant TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	credential TEXT NOT NULL, 
	role TEXT NOT NULL, 
	bindings TEXT NOT NULL, 
	context TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	subject_hash BLOB NOT NULL, 
	acting_hash BLOB NOT NULL, 
	base_hash BLOB NOT NULL, 
	request_hash BLOB, 
	retry_key_hash BLOB, 
	retry_body_hash BLOB, 
	reason TEXT, 
	effective_at TEXT, 
	handle TEXT, 
	decided_by TEXT, 
	decision_reason TEXT, 
	decided_at BIGINT, 
	PRIMARY KEY (tenant, review_id)
);
CREATE TABLE task_items (
	tenant TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	place BIGINT NOT NULL, 
	memory_id TEXT NOT NULL, 
	subject_hash BLOB NOT NULL, 
	handle TEXT, 
	PRIMARY KEY (tenant, task_id, place)
);
CREATE TABLE tasks (
	tenant TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	operation TEXT NOT NULL, 
	status TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	credential TEXT NOT NULL, 
	role TEXT NOT NULL, 
	context TEXT NOT NULL, 
	options TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	progress BIGINT NOT NULL, 
	total BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	due_at BIGINT, 
	lease TEXT, 
	result TEXT, 
	error TEXT, 
	message TEXT, 
	PRIMARY KEY (tenant, task_id)
);
CREATE TABLE tombstones (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	partition TEXT NOT NULL, 
	subject_hash BLOB NOT NULL, is_purge BOOLEAN DEFAULT 1 NOT NULL, 
	PRIMARY KEY (tenant, memory_id, sequence)
)
 WITHOUT ROWID

;
CREATE TABLE versions (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	partition TEXT NOT NULL, 
	backend TEXT NOT NULL, 
	handle TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	writer_session TEXT, 
	writer_task TEXT, 
	stored_at BIGINT NOT NULL, 
	source_hash BLOB NOT NULL, 
	body_hash BLOB NOT NULL, 
	PRIMARY KEY (tenant, memory_id, version)
)
 WITHOUT ROWID

;
CREATE INDEX catalog_by_dedupe_key ON catalog (tenant, dedupe_hash) WHERE state = 'active' AND dedupe_hash IS NOT NULL;
CREATE INDEX catalog_by_slot ON catalog (tenant, slot_hash) WHERE state = 'active' AND slot_hash IS NOT NULL;
CREATE INDEX catalog_by_statement ON catalog (tenant, statement_hash) WHERE state = 'active';
CREATE INDEX catalog_conditional ON catalog (tenant, partition, plain_until) WHERE plain_until IS NOT NULL;
CREATE INDEX lineage_by_target ON lineage (tenant, target_id);
CREATE INDEX retries_by_expiry ON retries (expires_at);
CREATE INDEX retries_by_memory ON retries (tenant, memory_id);
CREATE INDEX content_blocks_by_partition ON content_blocks (partition, is_sealed);
CREATE INDEX content_records_by_block ON content_records (block_id);
CREATE UNIQUE INDEX content_records_by_key ON content_records (partition, "key");
CREATE INDEX catalog_by_creation ON catalog (tenant, first_sequence, memory_id, partition);
CREATE INDEX catalog_by_change ON catalog (tenant, sequence, memory_id, partition);
CREATE INDEX tombstones_by_change ON tombstones (tenant, sequence, memory_id);
CREATE UNIQUE INDEX tasks_by_id ON tasks (task_id);
CREATE INDEX tasks_by_due_time ON tasks (due_at);
CREATE INDEX tasks_by_expiry ON tasks (expires_at);
CREATE INDEX task_items_queued ON task_items (tenant, memory_id) WHERE handle IS NOT NULL;
CREATE UNIQUE INDEX api_keys_by_secret ON api_keys (secret_hash);
CREATE INDEX api_keys_by_creation ON api_keys (tenant, sequence);
CREATE INDEX reviews_by_status ON reviews (tenant, status, sequence);
CREATE INDEX reviews_by_request ON reviews (tenant, request_hash);
CREATE INDEX review_ties_by_review ON review_ties (tenant, review_id);
CREATE INDEX recovery_items_by_memory ON recovery_items (tenant, memory_id);
CREATE INDEX catalog_by_subject ON catalog (tenant, subject_hash, memory_id);
CREATE INDEX legal_holds_by_cover ON legal_holds (tenant, covers);
CREATE INDEX erasures_by_due_time ON erasures (due_at);
CREATE INDEX erasures_by_scrub ON erasures (scrub);
COMMIT;
