-- The ledger of a graph store, as its release wrote it. Never edit or regenerate it.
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
INSERT INTO "audit_chains" VALUES('acme',4,X'E28649D4720B0922969899F852330B9C213CCEDE959283BA99563A6A8435D7D6');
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
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"graph","result_count":null,"blanks":[],"details_digest":"3a992ee1bb3b1653b777ff5fe398e771bc5273a30c4008e4db25774344027de4"}','{"salt":"2778030a7a26625ef5b5c67f3c57db93","request_id":"ae977b1235104ea298379587cfd95844","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"boss","disclosed":{"boss":"raw"},"links":[],"reason":null,"effective_at":null}',X'CF963CD52E00EF552DD1DCDD0C07E597329F296D3D8B159E1BA96F33FA88839A');
INSERT INTO "audit_events" VALUES('acme',2,1893456000000000,'{"format":1,"tenant":"acme","sequence":2,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"graph","result_count":null,"blanks":[],"details_digest":"e47ffdcbaa72df2264c71b19a5c21ee0272b78ae26e46b28a1845f8cbac5ad26"}','{"salt":"f3297daaaed82b5ad201ff3db9f42814","request_id":"ae977b1235104ea298379587cfd95844","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"job","disclosed":{"job":"raw"},"links":[],"reason":null,"effective_at":null}',X'354B4783E127ED09EB72389B6070E1A6801A0007DEAE77CA05668A4D36966673');
INSERT INTO "audit_events" VALUES('acme',3,1893456000000000,'{"format":1,"tenant":"acme","sequence":3,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write/batch","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"graph","result_count":null,"blanks":[],"details_digest":"f82af362c501ad3f624ac2de8a6ff28a34ad410c16790199f80724a67de28751"}','{"salt":"7a4a4e5fa7a5ab8dd996cec0b7255d28","request_id":"ae977b1235104ea298379587cfd95844","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"long","disclosed":{"long":"raw"},"links":[],"reason":null,"effective_at":null}',X'2F5066A26FD7EF0BFF06AA4091B92B153C9F6C42C60580E92DA2C458C4B03D7C');
INSERT INTO "audit_events" VALUES('acme',4,1893456000000000,'{"format":1,"tenant":"acme","sequence":4,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:bec800bbcd52","backend":"graph","result_count":null,"blanks":[],"details_digest":"0eb1f422a3494475c5604e894e531ff826dbdd16a33099c6e996586cccb472ff"}','{"salt":"29088528b1c425b94103e327b6ff7fb9","request_id":"ae9f7603b5234d769c1bd7c3b13068a1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'E28649D4720B0922969899F852330B9C213CCEDE959283BA99563A6A8435D7D6');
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
INSERT INTO "audit_tags" VALUES('acme',-7696878254941554114,4,1);
INSERT INTO "audit_tags" VALUES('acme',-5589976650673750518,2,1);
INSERT INTO "audit_tags" VALUES('acme',-4746313586234752709,1,1);
INSERT INTO "audit_tags" VALUES('acme',-4746313586234752709,2,1);
INSERT INTO "audit_tags" VALUES('acme',-4746313586234752709,3,1);
INSERT INTO "audit_tags" VALUES('acme',-3859723123255191023,3,1);
INSERT INTO "audit_tags" VALUES('acme',1064293117359157616,1,1);
INSERT INTO "audit_tags" VALUES('acme',1064293117359157616,2,1);
INSERT INTO "audit_tags" VALUES('acme',1064293117359157616,3,1);
INSERT INTO "audit_tags" VALUES('acme',1064293117359157616,4,1);
INSERT INTO "audit_tags" VALUES('acme',4304326554693014812,1,1);
INSERT INTO "audit_tags" VALUES('acme',4304326554693014812,2,1);
INSERT INTO "audit_tags" VALUES('acme',4304326554693014812,3,1);
INSERT INTO "audit_tags" VALUES('acme',4304326554693014812,4,1);
INSERT INTO "audit_tags" VALUES('acme',5369575214531745174,1,1);
INSERT INTO "audit_tags" VALUES('acme',6258907796244445570,4,1);
INSERT INTO "audit_tags" VALUES('acme',9220741269607844381,1,1);
INSERT INTO "audit_tags" VALUES('acme',9220741269607844381,2,1);
INSERT INTO "audit_tags" VALUES('acme',9220741269607844381,3,1);
INSERT INTO "audit_tags" VALUES('acme',9220741269607844381,4,1);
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
INSERT INTO "catalog" VALUES('acme','boss',1,1,1,298,'active','ec44a9f356582c245abf303ae3233f9c','graph','01a2ae80c5daf2e3eb25faf74ee0518a','user','ana','user','relationship','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'06A9A26AE89DC23FEF04C6D1D95E46B4',X'98693519E6C9A9E9FB11F2A746D57646',X'1724D9D5BCD511E0AEE98EDDC71E3610',X'16F17BFA0034DEC72476A99DA0B2EF0B',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','job',1,2,2,243,'active','ec44a9f356582c245abf303ae3233f9c','graph','01a2ae80c5db3ae002616b42f8da2f34','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'06A9A26AE89DC23FEF04C6D1D95E46B4',X'98693519E6C9A9E9FB11F2A746D57646',X'EBBBC19E8B7BFB884EAC9964E89B2F22',X'2D7195923F65291912A45E7EE798DC65',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','long',1,3,3,12540,'active','ec44a9f356582c245abf303ae3233f9c','graph','01a2ae80c5ddedab76c6084936512002','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'06A9A26AE89DC23FEF04C6D1D95E46B4',X'98693519E6C9A9E9FB11F2A746D57646',X'F5475AC4FEF0109FD3B8D05022D670CF',X'B7AB564B78B1EBEC1B94C5DD06215F5B',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','tea',1,4,4,232,'active','ec44a9f356582c245abf303ae3233f9c','graph','01a2ae80c5ec52049258f5569b62c3f4','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'06A9A26AE89DC23FEF04C6D1D95E46B4',X'98693519E6C9A9E9FB11F2A746D57646',X'935675EDC74E77BFDA5D9D66768B61E3',X'B41F8182B7D9C4D77A6F2D50A0119710',NULL,NULL,NULL);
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
INSERT INTO "meta" VALUES('hash_secret','5a08042358ef16851abf9f4b85cb738e40ce7597f2c2a2f6fba8da4cd8e6945a');
INSERT INTO "meta" VALUES('signing_seed','cb7acac8a43af5100c47c336a32f8560613d726f899980e932326deeeb229709');
INSERT INTO "meta" VALUES('serving_backend','graph');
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
INSERT INTO "retries" VALUES('acme',X'14FAF027F1D0115F89A224A74714E461',2,X'79AF7AE6FA26C65F5191241C23FFA6C2','job','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'3673F641A04C27EB3A92F87FFEBACE49',4,X'0FA69AAE83373B51CF313684DE84ED9C','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'6345510E9F216B375132AFBE3F8001E1',1,X'11B4A3EB7DEB2BCF13BE0431D2C0D0C6','boss','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'E2A8A8FC5AF55AB35DD075CEEF958027',3,X'175DDE9BB86A0BADF8F5A6260239D50C','long','created',1893542400000000);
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
