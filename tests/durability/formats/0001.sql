-- A store as the first release wrote it. Never edit or regenerate it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE audit_chains (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant)
);
INSERT INTO "audit_chains" VALUES('acme',11,X'FCD26F0EB18F5DAF3CCEB9ECEAC95411CCFA5DBC6EBBB441C81CFB0914671EC0');
CREATE TABLE audit_events (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	recorded_at BIGINT NOT NULL, 
	header TEXT NOT NULL, 
	details TEXT, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant, sequence)
);
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"61dbb58aca8050a6e032b1b17b9ee1ab674b34b72b03e85835898929e37e0ae9"}','{"salt":"9da2a0cf5beb94c2f3f9788223602f92","request_id":"first-write","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'BBD6EBE2D2C21AA6E921E0ECA79623C6451787B2CA9021F7C83010FB72681071');
INSERT INTO "audit_events" VALUES('acme',2,1893456000000000,'{"format":1,"tenant":"acme","sequence":2,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"adc3dcb6c9d1dae06f8bc01f8c367bd00e5a53a1a6e5dafa3198044554225c35"}','{"salt":"b19134e188cfce27a34a2a7f14131ade","request_id":"e122d48f5f9f4062b38d950fea72428d","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"pay","disclosed":{"pay":"masked"},"links":[],"reason":null,"effective_at":null}',X'6F0F52E03F124023FE2B03A302482D76011E192B114C6EE7714F5F578A75CC8E');
INSERT INTO "audit_events" VALUES('acme',3,1893456000000000,'{"format":1,"tenant":"acme","sequence":3,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"1f5b199ac3d562063014db0c5ba3dbac6b5aa41a068d592fae46917446daccf7"}','{"salt":"85e04210e3c3515bc2a2bb01946d8d5b","request_id":"230992d6ed6648a896ef01d91cb553b6","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[{"source_memory_id":"habit","relation":"derived_from","target_memory_id":"tea"}],"reason":null,"effective_at":null}',X'603795DC4DC9903E71F6EC09D499CECDD89E637121F549615C9C61709B221972');
INSERT INTO "audit_events" VALUES('acme',4,1893456000000000,'{"format":1,"tenant":"acme","sequence":4,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"update","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9f62fa1ed3302e17e38371a55a14c1400ffc4ccaccb4a4767a1fb894c2db5bdf"}','{"salt":"f9d1b23f51b588bb442260fcdbd3e710","request_id":"9276173dd4664a588543dc586bd04a06","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[],"reason":null,"effective_at":null}',X'9E826DC8DC06EF7FA4F95A95C90B70CB662A50D987DDBA87E61674AE80AFA912');
INSERT INTO "audit_events" VALUES('acme',5,1893456000000000,'{"format":1,"tenant":"acme","sequence":5,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"81c7a12392c7619fa5db7b62a7f0aa7e0f8822627d7553cc50e1c35675ebde14"}','{"salt":"97cd2daaffe6a0eb0ef7cb545f6c4633","request_id":"346cecdc8cb744efbfd8d6ae90959806","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"porto","disclosed":{"porto":"raw"},"links":[],"reason":null,"effective_at":null}',X'39EF98067152959651C265E8D924C0C3B542B5F02106CD809E2F5A7EBC22AA9E');
INSERT INTO "audit_events" VALUES('acme',6,1893456000000000,'{"format":1,"tenant":"acme","sequence":6,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"expire","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"5f9d379a0c861a30b135fb60bac051a80c969a0a7b54977f2d372d7eeadae799"}','{"salt":"e47bb3e5072ade0e15461fe58b3fbad6","request_id":"7a98ad68c3694847b7b7854fd48ba1fa","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"porto","disclosed":{},"links":[{"source_memory_id":"oslo","relation":"supersedes","target_memory_id":"porto"}],"reason":null,"effective_at":null}',X'EF7C63AF702F42AD23FC2248D82510D4DFBA00FDCD048CF53E2AD3914C376BA5');
INSERT INTO "audit_events" VALUES('acme',7,1893456000000000,'{"format":1,"tenant":"acme","sequence":7,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"30d7f11d402c9daf8e6434aa9948decee76d9406ad279fd733d28ce5b792d046"}','{"salt":"786aac3028114e178bc2a644dfb17e38","request_id":"7a98ad68c3694847b7b7854fd48ba1fa","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"oslo","disclosed":{"oslo":"raw"},"links":[{"source_memory_id":"oslo","relation":"supersedes","target_memory_id":"porto"}],"reason":null,"effective_at":null}',X'1592FC21DB8D65A5696CDFA7E3DBDB7BDF4126D660884851F75D6B606B154FB6');
INSERT INTO "audit_events" VALUES('acme',8,1893456000000000,'{"format":1,"tenant":"acme","sequence":8,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"77034027462602031601cb77910bcad47a5819464e15fe59cf680debd38c02aa"}','{"salt":"c156601058f19f1797173d127736b929","request_id":"e32e55989881429ca4d4904f37863b6f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"jazz","disclosed":{"jazz":"raw"},"links":[],"reason":null,"effective_at":null}',X'CD72468668A3B69AA46BDE4E6A7ECB0EAC37E35E480DC8E208634D4D26CE8684');
INSERT INTO "audit_events" VALUES('acme',9,1893456000000000,'{"format":1,"tenant":"acme","sequence":9,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"revoke","action":"revoke","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"00c2dd10a67dbfc4439cee28b48b794a0f659674a5a5aa7574ca6522367966ef"}','{"salt":"e51045e66496304c06d14c9915c69100","request_id":"afe0a7ba086f40faa2efb0a87cd4bfdb","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"revoke","tenant_id":"acme"},"credential":"none","target":"jazz","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'0DF1E213CD5101777631EDFB7251D2170D87434631C67E65750406E949CE7594');
INSERT INTO "audit_events" VALUES('acme',10,1893456000000000,'{"format":1,"tenant":"acme","sequence":10,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"e58763b55fd8cd7873d117e29fecb13ec0c6e639839387cf1102fe4bb125ad24"}','{"salt":"466862f1aeeb299d5ebdcf338ccdf54b","request_id":"92dbc7ec8a9f40c0929d6e765ce3933b","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"gone","disclosed":{"gone":"raw"},"links":[],"reason":null,"effective_at":null}',X'195484CC3E3E167B2396EF553A0C934DF0F2AA6F6946FA20CDF71621EA351618');
INSERT INTO "audit_events" VALUES('acme',11,1893456000000000,'{"format":1,"tenant":"acme","sequence":11,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"purge","action":"purge","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:d27e4bada65d","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"6b5e7412f40c075a0ebac1ed92784e364aa2362fc8d65984998ad9cbd3537dcd"}','{"salt":"9e3ea575654db037f33e723467f1bc7e","request_id":"e79ceeebddfd40719c8aec55270daf7e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"purge","tenant_id":"acme"},"credential":"none","target":"gone","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'FCD26F0EB18F5DAF3CCEB9ECEAC95411CCFA5DBC6EBBB441C81CFB0914671EC0');
CREATE TABLE audit_tags (
	tenant TEXT NOT NULL, 
	tag BIGINT NOT NULL, 
	sequence BIGINT NOT NULL, 
	is_direct BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, tag, sequence)
)
 WITHOUT ROWID

;
INSERT INTO "audit_tags" VALUES('acme',-8869894941166158869,11,1);
INSERT INTO "audit_tags" VALUES('acme',-8814656996398995273,3,1);
INSERT INTO "audit_tags" VALUES('acme',-7728954189756664200,9,1);
INSERT INTO "audit_tags" VALUES('acme',-6237825321863407412,3,1);
INSERT INTO "audit_tags" VALUES('acme',-6237825321863407412,4,1);
INSERT INTO "audit_tags" VALUES('acme',-5529490394382705714,5,1);
INSERT INTO "audit_tags" VALUES('acme',-4470517644605043940,10,1);
INSERT INTO "audit_tags" VALUES('acme',-3814758131167671131,11,1);
INSERT INTO "audit_tags" VALUES('acme',-1860751617524778484,4,1);
INSERT INTO "audit_tags" VALUES('acme',-383220749205085601,6,0);
INSERT INTO "audit_tags" VALUES('acme',-383220749205085601,7,1);
INSERT INTO "audit_tags" VALUES('acme',1471054979721202271,4,1);
INSERT INTO "audit_tags" VALUES('acme',1726095909590912783,8,1);
INSERT INTO "audit_tags" VALUES('acme',1726095909590912783,9,1);
INSERT INTO "audit_tags" VALUES('acme',2554182577834603913,1,1);
INSERT INTO "audit_tags" VALUES('acme',2554182577834603913,3,0);
INSERT INTO "audit_tags" VALUES('acme',2657937091943893558,8,1);
INSERT INTO "audit_tags" VALUES('acme',2806504506351967747,9,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,1,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,2,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,3,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,4,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,5,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,6,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,7,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,8,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,9,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,10,1);
INSERT INTO "audit_tags" VALUES('acme',3696646360865829717,11,1);
INSERT INTO "audit_tags" VALUES('acme',3800357389822029032,10,1);
INSERT INTO "audit_tags" VALUES('acme',3800357389822029032,11,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,1,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,2,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,3,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,4,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,5,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,6,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,7,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,8,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,9,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,10,1);
INSERT INTO "audit_tags" VALUES('acme',4626974243546454999,11,1);
INSERT INTO "audit_tags" VALUES('acme',4848574123652911299,2,1);
INSERT INTO "audit_tags" VALUES('acme',4916080967617953916,5,1);
INSERT INTO "audit_tags" VALUES('acme',4916080967617953916,6,1);
INSERT INTO "audit_tags" VALUES('acme',4916080967617953916,7,0);
INSERT INTO "audit_tags" VALUES('acme',5641428420707481169,2,1);
INSERT INTO "audit_tags" VALUES('acme',8096482734436221464,6,1);
INSERT INTO "audit_tags" VALUES('acme',8287181566684658580,6,1);
INSERT INTO "audit_tags" VALUES('acme',8287181566684658580,7,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,1,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,2,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,3,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,5,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,7,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,8,1);
INSERT INTO "audit_tags" VALUES('acme',8821095274125063471,10,1);
INSERT INTO "audit_tags" VALUES('acme',8913648752481868254,1,1);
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
INSERT INTO "catalog" VALUES('acme','tea',1,1,1,238,'active','2fbff6a8e61446acd7849c38d2bd6809','sqlite','01a2ade5affa92f5842b0acba9b8be07','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'619B161B88EFAE18E2E05E69AE92B69D',X'21373D5AA687C87236210065C2B50715',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','pay',1,2,2,262,'active','2fbff6a8e61446acd7849c38d2bd6809','sqlite','01a2ade5b04278d494a45d3460301be0','user','ana','user','semantic_fact','confidential','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'0818CA91BA48D96A764B85E716B6E1BE',X'D6AF1D91A3E9AA79C01E7D369B66CCA7',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','habit',2,3,4,313,'active','2fbff6a8e61446acd7849c38d2bd6809','sqlite','01a2ade5b0a19e71f5344297b560cc9d','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000001,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'7388CA3B6CD240CADFFCAF361451C89C',X'36F63F55BB39CFA44C9369AD180DAC1D',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','porto',1,5,7,257,'expired','2fbff6a8e61446acd7849c38d2bd6809','sqlite','01a2ade5b0c3a7dfc973bf3c2573586c','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,'oslo',1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,-4611686018427387904,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'7867BA163A371BC6443E76D7745173CC',X'0F3D4E543CCF7F6121BA8C1D76660C1E',NULL,X'56FF028364D7BF501A5EE393126CF1D6',X'5A6D309E61F6C1C63D8C6F5961058407');
INSERT INTO "catalog" VALUES('acme','oslo',1,7,7,255,'active','2fbff6a8e61446acd7849c38d2bd6809','sqlite','01a2ade5b0d71914b0a513880c0c94e3','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'814B0D4B6975D4B193B7CD5AF882B28C',X'F585553350DD0DCD85650CBB8A83A6A7',NULL,X'56FF028364D7BF501A5EE393126CF1D6',X'0DF71E1423FDCE90BF1D8DCE73D8248C');
INSERT INTO "catalog" VALUES('acme','jazz',1,8,9,237,'revoked','2fbff6a8e61446acd7849c38d2bd6809','holding','01a2ade5b10e9b9fa14ad820ba55d188','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B7C0AA3774F415690F32E8D239F0A7EE',X'93E08FBC6E4E299D8852AC906D4312E3',X'AD9E72889A675B0DC908D3165A4220FC',X'0376A95B1B2E10C2781F6D5E5AFCA167',NULL,NULL,NULL);
CREATE TABLE content_blocks (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	is_sealed BOOLEAN NOT NULL, 
	records INTEGER NOT NULL, 
	total_length BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "content_blocks" VALUES(1,'2fbff6a8e61446acd7849c38d2bd6809',0,5,20);
INSERT INTO "content_blocks" VALUES(2,'held-2fbff6a8e61446acd7849c38d2bd6809',0,2,0);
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
INSERT INTO "content_records" VALUES(1,'2fbff6a8e61446acd7849c38d2bd6809','01a2ade5affa92f5842b0acba9b8be07',1,'tea',4,' ana like green tea ','{"ana":1,"like":1,"green":1,"tea":1}','{"format":1,"memory":{"memory_id":"tea","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana likes green tea"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(2,'2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b04278d494a45d3460301be0',1,'pay',3,' ana earn well ','{"ana":1,"earn":1,"well":1}','{"format":1,"memory":{"memory_id":"pay","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana earns well"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","sensitivity":"confidential"}}');
INSERT INTO "content_records" VALUES(4,'2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b0a19e71f5344297b560cc9d',1,'habit',5,' ana drink tea twice daili ','{"ana":1,"drink":1,"tea":1,"twice":1,"daili":1}','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana drinks tea twice daily"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-01T00:00:00.000001Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES(5,'held-2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b0a194d81f3d44cf22207f12',2,'habit',0,' ','{}','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana drinks tea daily"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES(6,'2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b0c3a7dfc973bf3c2573586c',1,'porto',4,' ana live in porto | citi ','{"ana":1,"live":1,"porto":1,"citi":1}','{"format":1,"memory":{"memory_id":"porto","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana lives in Porto","fact_key":"city"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(7,'2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b0d71914b0a513880c0c94e3',1,'oslo',4,' ana live in oslo | citi ','{"ana":1,"live":1,"oslo":1,"citi":1}','{"format":1,"memory":{"memory_id":"oslo","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana lives in Oslo","fact_key":"city"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(9,'held-2fbff6a8e61446acd7849c38d2bd6809','01a2ade5b10e9b9fa14ad820ba55d188',2,'jazz',0,' ','{}','{"format":1,"memory":{"memory_id":"jazz","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana dislikes jazz"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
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
INSERT INTO "lineage" VALUES('acme','habit','derived_from','tea',3,1);
INSERT INTO "lineage" VALUES('acme','oslo','supersedes','porto',7,1);
CREATE TABLE meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "meta" VALUES('hash_secret','d5553ccc0fe7d901d5d7c3af461bc4aa9f45a24a7e4ee050e23001be41c6a3f7');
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
INSERT INTO "retries" VALUES('acme',X'0394BB3B8E2732A1776C7FCED570961C',5,X'35F807FA8DA227EB2644A95318DDF25B','porto','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'132F9482C8AE91BC0BCD97C0CC898897',7,X'29F7E7433950EF547248D56B9F0364F1','oslo','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'27BDB666DA601E414CF7A217CC787B0E',1,X'EB29DA5BD73B38FE26DD68D9F1EE6BA6','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'3C5D94DC7CCF2651927948122EF01AC9',2,X'5245B2BEF44B0BE52A276CFC7E285356','pay','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'6F5DB769A9B0994BCE3BCE422172CFB4',4,X'F4FBF91F4A46740C634B2C6D133038D2','habit','updated',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'925BC3384619DC23ED82FE02624867B8',3,X'BFC6DAB0979AF603F41BD856F86FC1F1','habit','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'CD6A9C1E321857B94C4231353300D8D3',8,X'EBB7BA3A65D7DD9DD4A8E3129ED36F2C','jazz','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'DCAEA7158D8B3870A801C7063804846B',11,NULL,'gone','purged',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'FA11CBDB122F58D77AAAF6D1E0332E94',10,NULL,'gone','created',1893542400000000);
CREATE TABLE tombstones (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	partition TEXT NOT NULL, 
	subject_hash BLOB NOT NULL, 
	PRIMARY KEY (tenant, memory_id, sequence)
)
 WITHOUT ROWID

;
INSERT INTO "tombstones" VALUES('acme','gone',11,'2fbff6a8e61446acd7849c38d2bd6809',X'B7C0AA3774F415690F32E8D239F0A7EE');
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
INSERT INTO "versions" VALUES('acme','habit',1,'2fbff6a8e61446acd7849c38d2bd6809','holding','01a2ade5b0a194d81f3d44cf22207f12','assistant',NULL,NULL,1893456000000000,X'93E08FBC6E4E299D8852AC906D4312E3',X'200C9220F85DCAA41EFF97FE842F8C8F');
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
COMMIT;
