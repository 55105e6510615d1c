BEGIN TRANSACTION;
CREATE TABLE adopted_places (
	tenant TEXT NOT NULL, 
	partition TEXT NOT NULL, 
	place TEXT NOT NULL, 
	PRIMARY KEY (tenant, partition, place)
);
INSERT INTO "adopted_places" VALUES('acme','fe7d8075aed0dd2d632f77133189075a','sqlite:user/ana');
CREATE TABLE adoptions (
	record TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	PRIMARY KEY (record)
);
INSERT INTO "adoptions" VALUES('551ac189d797369474b99243856e4383','acme');
INSERT INTO "adoptions" VALUES('6b5e5e7396a5166551abd2b2e67f521d','acme');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0011');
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
INSERT INTO "audit_chains" VALUES('acme',1,X'44998CCB1990D8B4D80E6774016D40B6D254A99113B3713E513F6094AFA302A7');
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
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"ext/adopt","action":"write","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":2,"blanks":[],"details_digest":"0d1d5cfa2e7d9942f5a63140aec948c5b75698eaaf2fa5d78690674226f40321"}','{"salt":"d981bc89f1c4c99bcd8b498777fac123","request_id":"83d2a64098574ba0b05d5517c5313306","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"write","tenant_id":"acme"},"credential":"admin.key","target":"__adopt__","disclosed":{},"links":[],"reason":null,"effective_at":null,"written":["oslo","tea"]}',X'44998CCB1990D8B4D80E6774016D40B6D254A99113B3713E513F6094AFA302A7');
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
INSERT INTO "audit_tags" VALUES('acme',-5532081670045535850,1,1);
INSERT INTO "audit_tags" VALUES('acme',146589925889958322,1,1);
INSERT INTO "audit_tags" VALUES('acme',1919078597858573638,1,1);
INSERT INTO "audit_tags" VALUES('acme',3904854125229745478,1,1);
INSERT INTO "audit_tags" VALUES('acme',5604797586206297471,1,0);
INSERT INTO "audit_tags" VALUES('acme',6392821917374813700,1,1);
INSERT INTO "audit_tags" VALUES('acme',8299162348956114436,1,1);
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
INSERT INTO "catalog" VALUES('acme','oslo',1,1,1,274,'active','fe7d8075aed0dd2d632f77133189075a','sqlite','h-oslo','user','ana','user','semantic_fact','internal','','external','assistant','assistant',NULL,NULL,NULL,NULL,1714979289000000,1714979289000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'C609C9A02DC8756D8B6F75C450CEC19E',X'3B894D225873CF7B2CDD90E9EF61E651',X'89E0CC3352F5FCE653A00B0BF5558CC8',X'675F5A9C3E69A40346EFDE3EB68B8726',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','tea',1,1,1,275,'active','fe7d8075aed0dd2d632f77133189075a','sqlite','h-tea','user','ana','user','semantic_fact','internal','','external','assistant','assistant',NULL,NULL,NULL,NULL,1714979289000000,1714979289000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'C609C9A02DC8756D8B6F75C450CEC19E',X'3B894D225873CF7B2CDD90E9EF61E651',X'D7708BEA8784BB7935A120BCC68F380F',X'4E7C3A3F57A8B236833F64F0E223FA97',NULL,NULL,NULL);
CREATE TABLE content_records (
	partition TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	CONSTRAINT content_records_by_key PRIMARY KEY (partition, "key")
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
INSERT INTO "meta" VALUES('hash_secret','f89e0f7a11e615c4342618cbb8d9df8d653bce191015d569959de1580e041d52');
INSERT INTO "meta" VALUES('signing_seed','2d378cd17d5f7bc1ad153e92e0be9c63240d378da4370b9ca8b819867e8306f6');
INSERT INTO "meta" VALUES('serving_backend','sqlite');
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
CREATE TABLE vector_progress (
	tenant TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	PRIMARY KEY (tenant, basis)
);
CREATE TABLE vectors (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	body_hash BLOB NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (tenant, memory_id)
);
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
CREATE INDEX catalog_by_partition ON catalog (tenant, partition, sequence);
CREATE INDEX tombstones_by_partition ON tombstones (tenant, partition, sequence);
COMMIT;
