-- A store of format 0008, as its release wrote it. Never edit or regenerate it.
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
INSERT INTO "api_keys" VALUES('acme','key_565be4d08bba8798337b','auditor','admin.key',X'EFE4772491E3D44E018046B3A8EDED977E2BC276C9F86C1AC44D2138F1A14F87',18,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE audit_chains (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant)
);
INSERT INTO "audit_chains" VALUES('acme',18,X'BFEF120E451F67963AD28A53C10B02E9879B3DECAEEBECC9030FF818DBAA2019');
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
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"8b28898a47b8549d03e505e0c66839664da9416a5a466885d9dee53e927f1e44"}','{"salt":"63e8319e7627abe239bafdc951c16ea3","request_id":"first-write","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'C4ECFAD7163E50D8CD225E830A0CAD6DCAE14B92E1C7C410E5EB209621DAAA81');
INSERT INTO "audit_events" VALUES('acme',2,1893456000000000,'{"format":1,"tenant":"acme","sequence":2,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"c447bda30a28b2ada9cda46310748e07c7dced0d29318a2dcd0ad1e45a3de4ec"}','{"salt":"5f35e43692c6ba708b09dfd5c111b30a","request_id":"f3d6aea0d34446e3a044da789c2be59f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"pay","disclosed":{"pay":"masked"},"links":[],"reason":null,"effective_at":null}',X'7111AC54D06798B67DEEB21EACD7DEC6004FE7F78F17170ACDB2AB25E292BE0D');
INSERT INTO "audit_events" VALUES('acme',3,1893456000000000,'{"format":1,"tenant":"acme","sequence":3,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"24153b14befe6fbfee9534a448b7636dc7d5208e0688347267b1c841e068e1ad"}','{"salt":"4efbfeaeb6929de812cbbe5d4982e138","request_id":"865619d2b5ae455ab23ecc230ea3a672","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[{"source_memory_id":"habit","relation":"derived_from","target_memory_id":"tea"}],"reason":null,"effective_at":null}',X'3A2DC5F08AF1EB266372591DD237B1D66A5D1C2B8BDD4338443D3B1863FDCC42');
INSERT INTO "audit_events" VALUES('acme',4,1893456000000000,'{"format":1,"tenant":"acme","sequence":4,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"update","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"f13539c1cb108632c3f6d689c61440f6331379b3dbe7e5696748c8cbdab74462"}','{"salt":"bb5067f5d775b8c538307a66ec8dbbb6","request_id":"a762659651be438685c890597896f69b","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[],"reason":null,"effective_at":null}',X'3FD644454365519F12B23CD39955B6C8BF6E076DD234D74D81D6719A9080D7E6');
INSERT INTO "audit_events" VALUES('acme',5,1893456000000000,'{"format":1,"tenant":"acme","sequence":5,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"45f7cb0280f6ee5a800db51948f024ca45d889d14ecc14ff0e152e83f1d18726"}','{"salt":"85f20ffc3231d60aa07d8fb29392abed","request_id":"271a2cbfac6c451194d03f2300723fe9","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"porto","disclosed":{"porto":"raw"},"links":[],"reason":null,"effective_at":null}',X'B79D3CAD6821EEE8D67B5F11CF8D9BBBCFAE58B0FB96235ACA4B26FF021E7AB5');
INSERT INTO "audit_events" VALUES('acme',6,1893456000000000,'{"format":1,"tenant":"acme","sequence":6,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"expire","action":"expire","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"56461086c4c510848bc98953e5e99b7458cd1bf4902453e8cebd68eaace92f86"}','{"salt":"8af1aa7efefcc16c0064fb9fbf3076a9","request_id":"5097fd366d1d45788f2eed61663cc115","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"expire","tenant_id":"acme"},"credential":"none","target":"porto","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'828353727101E77D7DFC782062E91A6A102F20F689818A6BA0312E49550D7F00');
INSERT INTO "audit_events" VALUES('acme',7,1893456000000000,'{"format":1,"tenant":"acme","sequence":7,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9fd24b39b6098a5068b8b7b6bc50d551951b340d80270ea9e9edd67406af87d1"}','{"salt":"6c9d97a36d78979743aa711b3b9a9c73","request_id":"73265e2228ae4a4a96a50715c689facb","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"jazz","disclosed":{"jazz":"raw"},"links":[],"reason":null,"effective_at":null}',X'7301A2A7501F91DABE3C03BBD408D2A1B177D63880052F99D2FACF45427E96A1');
INSERT INTO "audit_events" VALUES('acme',8,1893456000000000,'{"format":1,"tenant":"acme","sequence":8,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"revoke","action":"revoke","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"c455fb8dc1b6c9e4d14aa626657395a69f267f9b2bf81925124d91677d14fc5e"}','{"salt":"9e04e1547ef98799f92432bf04941c88","request_id":"27310ebf6fe54e6f9403092c0c2dff07","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"revoke","tenant_id":"acme"},"credential":"none","target":"jazz","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'352958EA224770A996E760B8EE8047DAEB8F460D8DFAB986B4380D6EEBB2D324');
INSERT INTO "audit_events" VALUES('acme',9,1893456000000000,'{"format":1,"tenant":"acme","sequence":9,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"54cfa50fa053e0b431617275adffdb2315f38bdf44a6d399e602bdcaf6e97448"}','{"salt":"c0eb04525e1d41499abbb68b9639a8bb","request_id":"d866692b84d6499a860f708ffed1e37f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"chess","disclosed":{"chess":"raw"},"links":[],"reason":null,"effective_at":null}',X'5F45F8ED7A4B2A47701867BE14CEB6C0FC8235458D9286F432FFE57E4259F8C5');
INSERT INTO "audit_events" VALUES('acme',10,1893456000000000,'{"format":1,"tenant":"acme","sequence":10,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"delete","action":"delete","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"11597dc4bcf55aac7bc8c4c49d78de71bef3737dc7ea08070ccd46d7d8fd9c11"}','{"salt":"2bb446d3cf2665c213efc9f43fda13ad","request_id":"81271b3ded894e4fac68b1df3c4c42ee","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"delete","tenant_id":"acme"},"credential":"none","target":"chess","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'A0143AFDF781401A98769C9B9B02FB0A38E52253FE401CE7EA15EB61ACB44B4D');
INSERT INTO "audit_events" VALUES('acme',11,1893456000000000,'{"format":1,"tenant":"acme","sequence":11,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"fac40b7ab4ba6942e39fe863061c8891584e41ce8b1a7946edd991d2306a8472"}','{"salt":"742c4deac787bbc28483e2aa5a82afa6","request_id":"032d3388ba55485cbaaf5952dee164bc","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"gone","disclosed":{"gone":"raw"},"links":[],"reason":null,"effective_at":null}',X'0EDDD514AA1D4553704C333838C57371D16E68CDD17BFFF6F8EF03DE7C6F9B04');
INSERT INTO "audit_events" VALUES('acme',12,1893456000000000,'{"format":1,"tenant":"acme","sequence":12,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"purge","action":"purge","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"f0c1540776cde8535b4d8e6ab374a88d215978c5af47db862900bfdd86c4daa0"}','{"salt":"5da073a8fb7d43f8ec538cdc8e94a820","request_id":"2fdba54580024acd8c90beaa43721fd7","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"purge","tenant_id":"acme"},"credential":"none","target":"gone","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'8541AE5F4A834C44A54AB22020C259498E60A4703D930458612DD37223B21849');
INSERT INTO "audit_events" VALUES('acme',13,1893456000000000,'{"format":1,"tenant":"acme","sequence":13,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"e1d475aab75552ab8224bc44c0f859045705abe75f90e9b59d7787705a2a67a6"}','{"salt":"fcc803a4a60a019d4dcd60c7d8a51a2c","request_id":"f56f4118d19e407bbcff519c5d36ba5f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"turn0","disclosed":{"turn0":"raw"},"links":[],"reason":null,"effective_at":null}',X'4107969E11E620A121D90AC62A21F0A88EDBC08655F4707B354CBAA5F785FFD3');
INSERT INTO "audit_events" VALUES('acme',14,1893456000000000,'{"format":1,"tenant":"acme","sequence":14,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"f4af94ccc7b847125208039b11ef18ca9e053d76b5eb8cca555f1a0fffbed15a"}','{"salt":"f036bae1669c6858b2aa35cc39e72e65","request_id":"7c4ed87522a24e7eabb2f1b11064daf1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"turn1","disclosed":{"turn1":"raw"},"links":[],"reason":null,"effective_at":null}',X'C365B09FE13DC9F6EE3AB7F65D7FC33255E69EE9F17D8947F41DF00D1E476BFB');
INSERT INTO "audit_events" VALUES('acme',15,1893456000000000,'{"format":1,"tenant":"acme","sequence":15,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"91b743c67181ab440949e4b5c25cd3b28dce6308a63825ab70c38ed60a4bff98"}','{"salt":"f3dc9b056c89c29f071c9b6c4a6f42f6","request_id":"a6e74d702cba4c18bca400740a403b97","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"turn2","disclosed":{"turn2":"raw"},"links":[],"reason":null,"effective_at":null}',X'8414E61D0F886C96B795FF25908A5C97FFB3529E7A78D8EC6F2A28156BA10C2C');
INSERT INTO "audit_events" VALUES('acme',16,1893456000000000,'{"format":1,"tenant":"acme","sequence":16,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"1cda6d3eedc54a9b91b9850b1fafc521b6770bba0e62eb32a8739e8485da7055"}','{"salt":"90d3f5a825e91e80323c37bcdbedf85c","request_id":"1543f88c110c422a95072d2a402810fd","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"bo"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"long","disclosed":{"long":"raw"},"links":[],"reason":null,"effective_at":null}',X'A404E2B7F11B529BECCFC4F9CAB86394D216C3727B430406E5E9047D7021D760');
INSERT INTO "audit_events" VALUES('acme',17,1893456000000000,'{"format":1,"tenant":"acme","sequence":17,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"held_for_review","applied_rules":["intern","policy10"],"return_mode":"metadata_only"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9af6fe468092ea6ce0005955b0944985f8b53e6a673e9182fbb4bedca57345b7"}','{"salt":"448a983f751a277046d85b27c6cd6f4c","request_id":"105a8f3a29fc4553927b211fbd1c27b6","policy_context":{"actor_agent":"intern","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"held","disclosed":{"held":"raw"},"links":[],"reason":null,"effective_at":null}',X'C18AEF694F6AD28AE7E82A635D2CAE3DB79B0DC1D253A2500274725E9E94FB9A');
INSERT INTO "audit_events" VALUES('acme',18,1893456000000000,'{"format":1,"tenant":"acme","sequence":18,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"ext/keys/create","action":"write","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:b10ed7df2233","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"c89fe20695d07976d58332280e43eedd49a95a1ab924bd6425611fba52461b57"}','{"salt":"c29b371f8028e61f93bdb0117ac78495","request_id":"5c218b8830914dacb7045f7e87d7df2b","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"write","tenant_id":"acme"},"credential":"admin.key","target":"key_565be4d08bba8798337b","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'BFEF120E451F67963AD28A53C10B02E9879B3DECAEEBECC9030FF818DBAA2019');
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
INSERT INTO "audit_tags" VALUES('acme',-8860436603721129284,10,1);
INSERT INTO "audit_tags" VALUES('acme',-8825001037335226655,4,1);
INSERT INTO "audit_tags" VALUES('acme',-8052283497367190968,10,1);
INSERT INTO "audit_tags" VALUES('acme',-7673534663604294922,7,1);
INSERT INTO "audit_tags" VALUES('acme',-7673534663604294922,8,1);
INSERT INTO "audit_tags" VALUES('acme',-6809267054616464511,12,1);
INSERT INTO "audit_tags" VALUES('acme',-6237724959759864331,15,1);
INSERT INTO "audit_tags" VALUES('acme',-6052311468969626917,9,1);
INSERT INTO "audit_tags" VALUES('acme',-5895844592037553100,1,1);
INSERT INTO "audit_tags" VALUES('acme',-5874193118831112778,7,1);
INSERT INTO "audit_tags" VALUES('acme',-5652286458007342345,17,1);
INSERT INTO "audit_tags" VALUES('acme',-4994450123115293049,4,1);
INSERT INTO "audit_tags" VALUES('acme',-4663593102006724714,15,1);
INSERT INTO "audit_tags" VALUES('acme',-2777841858783619921,18,1);
INSERT INTO "audit_tags" VALUES('acme',-2115626215633803093,2,1);
INSERT INTO "audit_tags" VALUES('acme',-1500144034754712212,6,1);
INSERT INTO "audit_tags" VALUES('acme',-751901109817868069,8,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,1,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,2,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,3,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,5,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,7,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,9,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,11,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,13,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,14,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,15,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,16,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,17,1);
INSERT INTO "audit_tags" VALUES('acme',262993122183194649,18,1);
INSERT INTO "audit_tags" VALUES('acme',1173814869766027691,11,1);
INSERT INTO "audit_tags" VALUES('acme',1173814869766027691,12,1);
INSERT INTO "audit_tags" VALUES('acme',1502066042503157552,18,1);
INSERT INTO "audit_tags" VALUES('acme',1900154891150767348,17,1);
INSERT INTO "audit_tags" VALUES('acme',2304839930984309174,5,1);
INSERT INTO "audit_tags" VALUES('acme',2304839930984309174,6,1);
INSERT INTO "audit_tags" VALUES('acme',2324950581714613935,2,1);
INSERT INTO "audit_tags" VALUES('acme',2582489440363159876,13,1);
INSERT INTO "audit_tags" VALUES('acme',3249432766752232406,14,1);
INSERT INTO "audit_tags" VALUES('acme',3583402345472626286,11,1);
INSERT INTO "audit_tags" VALUES('acme',3638233831278538436,8,1);
INSERT INTO "audit_tags" VALUES('acme',4254994987728919274,6,1);
INSERT INTO "audit_tags" VALUES('acme',4292363691341027077,14,1);
INSERT INTO "audit_tags" VALUES('acme',5352420856852123561,3,1);
INSERT INTO "audit_tags" VALUES('acme',5487112217179959255,16,1);
INSERT INTO "audit_tags" VALUES('acme',6309070769309639577,16,1);
INSERT INTO "audit_tags" VALUES('acme',6414474847073522741,12,1);
INSERT INTO "audit_tags" VALUES('acme',6900881303630069748,16,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,1,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,2,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,3,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,4,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,5,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,6,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,7,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,8,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,9,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,10,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,11,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,12,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,13,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,14,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,15,1);
INSERT INTO "audit_tags" VALUES('acme',7189200643349878274,17,1);
INSERT INTO "audit_tags" VALUES('acme',7189991863687031878,1,1);
INSERT INTO "audit_tags" VALUES('acme',7189991863687031878,3,0);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,1,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,2,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,3,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,4,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,5,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,6,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,7,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,8,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,9,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,10,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,11,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,12,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,13,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,14,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,15,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,16,1);
INSERT INTO "audit_tags" VALUES('acme',7235261630371840170,18,1);
INSERT INTO "audit_tags" VALUES('acme',7362397151310696916,17,1);
INSERT INTO "audit_tags" VALUES('acme',7643144115002655345,5,1);
INSERT INTO "audit_tags" VALUES('acme',7944083941462806521,18,0);
INSERT INTO "audit_tags" VALUES('acme',8124900575745632398,9,1);
INSERT INTO "audit_tags" VALUES('acme',8124900575745632398,10,1);
INSERT INTO "audit_tags" VALUES('acme',8890982063853868424,3,1);
INSERT INTO "audit_tags" VALUES('acme',8890982063853868424,4,1);
INSERT INTO "audit_tags" VALUES('acme',8998411234082036068,13,1);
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
INSERT INTO "catalog" VALUES('acme','tea',1,1,1,238,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80bf1a909144502d4a2c02eba2','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'B60E3856A62C6430197408A642E67B24',X'56DF140AF25475243EC9460F84100495',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','pay',1,2,2,262,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80bfc9afe5c81310709ecc97c8','user','ana','user','semantic_fact','confidential','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'76EE36FA8CD389DA8244A16AF6B0E2F9',X'F53D607BF4194CAA31FDBD19C8E3C5A4',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','habit',2,3,4,313,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80bfe47e2d953d58af75c134a6','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000001,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'54F5387AF18C3C25A47DB75AB0E08FF9',X'EECC22D5C125904C8011A274394288FC',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','porto',1,5,6,239,'expired','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80bff6da1886b7445c14c63259','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,-4611686018427387904,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'8ED9F4D59A8D98DBA563C1C4C4116AE1',X'702BC33E2889ED2AD1682D542374733A',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','jazz',1,7,8,237,'revoked','40f17de96b7d21df66d95e4ccedea682','holding','01a2ae80c011059ca6b2e6e90217b041','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'2F6889A66F53D6056E9B543257267F41',X'C9D9C63133042A1C1F73FE89DF236C5F',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','chess',1,9,10,236,'deleted','40f17de96b7d21df66d95e4ccedea682','holding','01a2ae80c023e9d6a84a15551cfc7b86','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'A139BF90D69D41334430B0E0E9B841C2',X'A2FCEF25563C7FE669D043C08FC94D74',X'6DBE14CE54B2B2736C7D43EEBDF8BA0C',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','turn0',1,13,13,253,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80c04d3e9debcddefd46427a13','user','ana','user','episodic_event','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'F92881B940C4C239CA4C59B9474A1F4B',X'D3F4A7FB97B597A75B6A434618591F76',X'C50727F572B44A8BE3B719647AA627E5',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','turn1',1,14,14,242,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80c05fcdd16b8574829c5f8c97','user','ana','user','episodic_event','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456001000000,1893456001000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'F92881B940C4C239CA4C59B9474A1F4B',X'A9E4DCBCE35AA18775EF97016334D54B',X'6AF068323805286998602D97EBF339A5',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','turn2',1,15,15,231,'active','40f17de96b7d21df66d95e4ccedea682','sqlite','01a2ae80c063f92cbabbe8a9d93e5f88','user','ana','user','episodic_event','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456002000000,1893456002000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'818CA6852A88FB95DD28DC59E3F534EC',X'F92881B940C4C239CA4C59B9474A1F4B',X'B3A945DBE3134D730B83EABBC554C458',X'D7AF3586DFA18CDAB9C0579867F1C168',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','long',1,16,16,12540,'active','8d876e189430fef1a2da3a0266662c58','sqlite','01a2ae80c067d2fd22fff0a90097831d','user','bo','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'FAF5CB6AA7D2A804D5E74EFD40D358BE',X'A139BF90D69D41334430B0E0E9B841C2',X'5BB535C26993A58481B596AC2BE0EF57',X'76FB81BEC88F2197A6C4EA24CD0AECD0',NULL,NULL,NULL);
CREATE TABLE content_blocks (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	is_sealed BOOLEAN NOT NULL, 
	records INTEGER NOT NULL, 
	total_length BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "content_blocks" VALUES(1,'40f17de96b7d21df66d95e4ccedea682',0,7,24);
INSERT INTO "content_blocks" VALUES(2,'held-40f17de96b7d21df66d95e4ccedea682',0,3,0);
INSERT INTO "content_blocks" VALUES(3,'8d876e189430fef1a2da3a0266662c58',1,1,4103);
INSERT INTO "content_blocks" VALUES(4,'review-409a7e711cfb0f3d3d496c6621fe1990',0,1,0);
CREATE TABLE content_postings (
	block_id BIGINT NOT NULL, 
	term TEXT NOT NULL, 
	entries TEXT NOT NULL, 
	PRIMARY KEY (block_id, term)
)
 WITHOUT ROWID

;
INSERT INTO "content_postings" VALUES(3,'bo','[14,1,4103],');
INSERT INTO "content_postings" VALUES(3,'ox','[14,4100,4103],');
INSERT INTO "content_postings" VALUES(3,'studi','[14,1,4103],');
INSERT INTO "content_postings" VALUES(3,'zymurgi','[14,1,4103],');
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
INSERT INTO "content_records" VALUES(1,'40f17de96b7d21df66d95e4ccedea682','01a2ae80bf1a909144502d4a2c02eba2',1,'tea',4,' ana like green tea ','{"ana":1,"like":1,"green":1,"tea":1}','{"format":1,"memory":{"memory_id":"tea","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana likes green tea"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(2,'40f17de96b7d21df66d95e4ccedea682','01a2ae80bfc9afe5c81310709ecc97c8',1,'pay',3,' ana earn well ','{"ana":1,"earn":1,"well":1}','{"format":1,"memory":{"memory_id":"pay","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana earns well"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","sensitivity":"confidential"}}');
INSERT INTO "content_records" VALUES(4,'40f17de96b7d21df66d95e4ccedea682','01a2ae80bfe47e2d953d58af75c134a6',1,'habit',5,' ana drink tea twice daili ','{"ana":1,"drink":1,"tea":1,"twice":1,"daili":1}','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana drinks tea twice daily"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-01T00:00:00.000001Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES(5,'held-40f17de96b7d21df66d95e4ccedea682','01a2ae80bfe48a0f9a58b1876f9480f1',2,'habit',0,' ','{}','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana drinks tea daily"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES(6,'40f17de96b7d21df66d95e4ccedea682','01a2ae80bff6da1886b7445c14c63259',1,'porto',3,' ana live in porto ','{"ana":1,"live":1,"porto":1}','{"format":1,"memory":{"memory_id":"porto","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana lives in Porto"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(8,'held-40f17de96b7d21df66d95e4ccedea682','01a2ae80c011059ca6b2e6e90217b041',2,'jazz',0,' ','{}','{"format":1,"memory":{"memory_id":"jazz","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana dislikes jazz"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(10,'held-40f17de96b7d21df66d95e4ccedea682','01a2ae80c023e9d6a84a15551cfc7b86',2,'chess',0,' ','{}','{"format":1,"memory":{"memory_id":"chess","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana plays chess"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(11,'40f17de96b7d21df66d95e4ccedea682','01a2ae80c04d3e9debcddefd46427a13',1,'turn0',2,' where did you travel in spring ','{"travel":1,"spring":1}','{"format":1,"memory":{"memory_id":"turn0","subject":{"kind":"user","id":"ana"},"scope":"user","type":"episodic_event","content":{"statement":"Where did you travel in spring?"},"source":{"kind":"chat","ref":"chat-2"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(12,'40f17de96b7d21df66d95e4ccedea682','01a2ae80c05fcdd16b8574829c5f8c97',1,'turn1',2,' we sail to madeira ','{"sail":1,"madeira":1}','{"format":1,"memory":{"memory_id":"turn1","subject":{"kind":"user","id":"ana"},"scope":"user","type":"episodic_event","content":{"statement":"We sailed to Madeira"},"source":{"kind":"chat","ref":"chat-2"},"created_at":"2030-01-01T00:00:01Z"}}');
INSERT INTO "content_records" VALUES(13,'40f17de96b7d21df66d95e4ccedea682','01a2ae80c063f92cbabbe8a9d93e5f88',1,'turn2',5,' | cafe 🥜 ','{"花生":1,"花":1,"生":1,"cafe":1,"🥜":1}','{"format":1,"memory":{"memory_id":"turn2","subject":{"kind":"user","id":"ana"},"scope":"user","type":"episodic_event","content":{"statement":"花生 Café 🥜"},"source":{"kind":"chat","ref":"chat-2"},"created_at":"2030-01-01T00:00:02Z"}}');
INSERT INTO "content_records" VALUES(14,'8d876e189430fef1a2da3a0266662c58','01a2ae80c067d2fd22fff0a90097831d',3,'long',4103,' bo studi zymurgi ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ','{"bo":1,"studi":1,"zymurgi":1,"ox":4100}','{"format":1,"memory":{"memory_id":"long","subject":{"kind":"user","id":"bo"},"scope":"user","type":"semantic_fact","content":{"statement":"Bo studies zymurgies ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox ox "},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES(15,'review-409a7e711cfb0f3d3d496c6621fe1990','01a2ae80c06e17cb4bc73ff1a82ae5a6',4,'',0,' ','{}','{"format":1,"memory":{"memory_id":"held","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana likes quinces"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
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
INSERT INTO "lineage" VALUES('acme','habit','derived_from','tea',3,1);
CREATE TABLE meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "meta" VALUES('hash_secret','49d3ebe5c0dfc4c2c708cc3c42a8b99fcb87eaa3d5ea259534b18fe1a94c8f7c');
INSERT INTO "meta" VALUES('signing_seed','d8f8c74b828b1ef8062a8f89204008503e09fe338ea4c90681879e5a80600d89');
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
INSERT INTO "retries" VALUES('acme',X'10F852C860D0C5425DBF7DB93614B49B',4,X'4561CF8C1A597F776822C656A9A2F1AF','habit','updated',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'1F09D5DD46DA30C5494C31158DA825CA',3,X'30D83894F0A9215B5C779EA1E56AB0C6','habit','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'204E5F5E5B6D3C6228C17ADA05C3988F',5,X'10C5E952E810D79C6C0926CB893F6AC2','porto','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'3A8B1681D6DAC91F2C6C0A804455B782',11,NULL,'gone','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'3D2777143C48C121D7E50163D50A13F5',2,X'B6AFE9F60816AFF3954018A1D3950CD0','pay','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'4B1B7CB3F08DDD2EA1CF05E677CB5012',16,X'B79992268374BA54C085E373468B4425','long','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'4DC64CFE03666EED77CE0E5BD52C54BC',1,X'32E54257A889638F12B08C1A5BEF1AE1','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'8158600E67C6F5C03E20DEEE2D9F94E1',9,X'5F5FC4BCC63EB1910C5FA773F6CB34CC','chess','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'A0CEF72A386D2E586A2DF687AD36AAF4',12,NULL,'gone','purged',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'A958DB5EAC04DA5EC9B7580B612269BC',14,X'0DF760BEB680B8E130B4BB72C10FF309','turn1','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'B3A0BA66CDC301717715DF4821B89FFC',7,X'F7085BE6E021582E82B621475A734181','jazz','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'D5B7554B7BC20CD1AC869B77A27FDFFE',13,X'0AD904101F35C43321C9866FD735BE78','turn0','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'D93F5B206135C8703B9EF77630651E9C',15,X'D66E7F2283B5F44A8B982727AE7F808F','turn2','created',1893542400000000);
CREATE TABLE review_ties (
	tenant TEXT NOT NULL, 
	memory_hash BLOB NOT NULL, 
	review_id TEXT NOT NULL, 
	PRIMARY KEY (tenant, memory_hash, review_id)
);
INSERT INTO "review_ties" VALUES('acme',X'BD72CDBFC3DA65466A7D7818C1577150','rev_01a2ae80c06ea72a28b5d18abaf0eaea');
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
INSERT INTO "reviews" VALUES('acme','rev_01a2ae80c06ea72a28b5d18abaf0eaea','pending','write','held','policy','105a8f3a29fc4553927b211fbd1c27b6','none','agent','','{"actor_agent":"intern","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme"}',17,1893456000000000,X'818CA6852A88FB95DD28DC59E3F534EC',X'818CA6852A88FB95DD28DC59E3F534EC',X'E9FBC716951776E0CA20CFAE35DD85CD',X'59F7545CCD304F4B5702AB1F2FF4A9AE',X'01C86C128DC29488A52CEEF8B129F695',X'B0993A524474AF3622AD10645719142C',NULL,NULL,'01a2ae80c06e17cb4bc73ff1a82ae5a6',NULL,NULL,NULL);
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
INSERT INTO "tombstones" VALUES('acme','gone',12,'40f17de96b7d21df66d95e4ccedea682',X'818CA6852A88FB95DD28DC59E3F534EC',1);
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
INSERT INTO "versions" VALUES('acme','habit',1,'40f17de96b7d21df66d95e4ccedea682','holding','01a2ae80bfe48a0f9a58b1876f9480f1','assistant',NULL,NULL,1893456000000000,X'A139BF90D69D41334430B0E0E9B841C2',X'2BED5FEA26D3C6F0D978C06DD05B2BBA');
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
