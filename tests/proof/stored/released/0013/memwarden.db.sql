BEGIN TRANSACTION;
CREATE TABLE adopted_places (
	tenant TEXT NOT NULL, 
	partition TEXT NOT NULL, 
	place TEXT NOT NULL, 
	PRIMARY KEY (tenant, partition, place)
);
CREATE TABLE adoptions (
	record TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	PRIMARY KEY (record)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0013');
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
INSERT INTO "api_keys" VALUES('acme','key_36c99ce2ae853a3c3408','agent','admin.key',X'492A403BE0826BEEE7F683E6333F396C48EAD77EB6AA4FFC03AE5622E382B994',29,1893456120000000,NULL,NULL,'user','bo',X'FEB68668C5A4902BFE5DE5AC1652E389',NULL,NULL,NULL);
INSERT INTO "api_keys" VALUES('acme','key_5249e04295464cd3e55b','auditor','admin.key',X'90FE21A30FD76AD23387524B29C01985A651426BB3A82DA1FC9525DAA0170425',30,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1893456120000000);
CREATE TABLE audit_chains (
	tenant TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (tenant)
);
INSERT INTO "audit_chains" VALUES('acme',50,X'F80AD24D91CBE629A05551404DB27D8D99DA2039A389C7D1509FB48062D8C8DF');
INSERT INTO "audit_chains" VALUES('globex',1,X'B448B37AA4C561732895DF5B7142DD3082D49CB795765E3C911F23DEEAFF0C3E');
INSERT INTO "audit_chains" VALUES('amp',1,X'4C1DF0902A25A37950A3DFC5380B186585018CB2A62355AF163FCFA61F835D69');
INSERT INTO "audit_chains" VALUES('memorywire',1,X'180425FA125CE504764EE90156947EBE0C672311B8638B740DF46A2ABC5436AE');
INSERT INTO "audit_chains" VALUES('amp-memory',6,X'B333F6F787BA7FA8FDF38492A0BC9D538FDF61DCFC7B4D7AD208EAE6DBD77A29');
INSERT INTO "audit_chains" VALUES('ai-memory',1,X'7C481FCF3CAC9AAF9DA9144915A204898105A8C807D17A614A9A81D2D82F456E');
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
INSERT INTO "audit_events" VALUES('acme',1,1893456000000000,'{"format":1,"tenant":"acme","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"f098cf83175891b3e04cbe0feefe21dabe239954ab8b6175f1bc310a5587e63e"}','{"salt":"2b63f95ab177f02d171bbf4b38b6bdef","request_id":"123f3f5234da4932a1467e5fc060f08b","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'58EA3F86975A590FCD5FAD122FE4E8BEDCD4F70B5EBEBB72BCDFE77C43BE0BCA');
INSERT INTO "audit_events" VALUES('acme',2,1893456000000000,'{"format":1,"tenant":"acme","sequence":2,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9729e1e1361e5f544cab8b1cc21bfac1fcbc04b173194b7d9d2e84e2b23a72a4"}','{"salt":"2fb5e34c5bfac09b7c627f5faa35b3df","request_id":"8fac0d1a1f59427ab3629537318d62f5","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[{"source_memory_id":"habit","relation":"derived_from","target_memory_id":"tea"}],"reason":null,"effective_at":null}',X'47F1079C4CB972716F2CA6DD7746E57D20D39530690210DF27106D1FBF607E61');
INSERT INTO "audit_events" VALUES('acme',3,1893456000000000,'{"format":1,"tenant":"acme","sequence":3,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"2f16f575735c049bd120abd009f0877fcb123037b10f62c6d24096ccf965bbb9"}','{"salt":"949691f1c284ac3be1f56fce19287ecf","request_id":"cfefbb00cc0a430ea3a394f8fe6bfe99","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"pay","disclosed":{"pay":"masked"},"links":[],"reason":null,"effective_at":null}',X'E12B1AD4ED8656DE27CB2BCFFFC9CF215AFC807B3F429586DBFBC805CBC24860');
INSERT INTO "audit_events" VALUES('acme',4,1893456000000000,'{"format":1,"tenant":"acme","sequence":4,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"4e45190752476ea2da881d0398c02fe0ba429ab3b66cc7bd6126fdd85923e0ec"}','{"salt":"9fc3c09393790ba975d949c8c022af7c","request_id":"6b02e589a32c4e399b0c091237f1192f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"health","disclosed":{"health":"metadata_only"},"links":[],"reason":null,"effective_at":null}',X'49956F9FBE5D20A3257A308594523CF0176B99D5CA5B0C85E9E3C0EC33579F4C');
INSERT INTO "audit_events" VALUES('acme',5,1893456000000000,'{"format":1,"tenant":"acme","sequence":5,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"5fa001bb81fef42b068edfe3b68c994439ee07b789914c290fff15fc4477af73"}','{"salt":"a8c9ad9221cfedb090da77351d03097c","request_id":"d6217eae988f414eb3f160b465e29f98","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"office","disclosed":{"office":"raw"},"links":[],"reason":null,"effective_at":null}',X'BCC42DF93729B2447868AEA0BA2D9FD35A10355774BA1624E30B9A07CE553DC5');
INSERT INTO "audit_events" VALUES('acme',6,1893456000000000,'{"format":1,"tenant":"acme","sequence":6,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"32b2165b04028eb4e98e2d2ebe868f437974ab30fb21d9666bb6788c0e99ca82"}','{"salt":"a42f4c801c2ead370a4aabc572d24f76","request_id":"1697f7b43ed849dfa5341730953701d7","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"brief","disclosed":{"brief":"raw"},"links":[],"reason":null,"effective_at":null}',X'A7F312C95B7499BDA3155A6ADDEF286F1A0E075E0DB8C424E2342221A4413CE6');
INSERT INTO "audit_events" VALUES('acme',7,1893456000000000,'{"format":1,"tenant":"acme","sequence":7,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"217e8c65b98cfe89e18b6995d6bfa8c2a96a002e11ec5f7c74e40742635bcb8a"}','{"salt":"c7ed43b25c0fccd070ccd43e98fb779f","request_id":"17cfeeb0a4784dc3b53e5e2e95d85244","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"refund","disclosed":{"refund":"raw"},"links":[],"reason":null,"effective_at":null}',X'02CBF33379AA1EDA18146D6D629AEB716B655BE9DBBF8BE8D334F6145224233A');
INSERT INTO "audit_events" VALUES('acme',8,1893456000000000,'{"format":1,"tenant":"acme","sequence":8,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"ce12d946a5804351f2669cf23a12e631042225089b188d18e7faaa47c55bb746"}','{"salt":"6e68d8a4db87365ca4b89ce686a36d2b","request_id":"88dfb6ca041549f582db59e1e3f95646","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"twin","disclosed":{"twin":"raw"},"links":[],"reason":null,"effective_at":null}',X'E2C13C3751564280FEDDDB1AD88EB52FB390ED3B2E9ACD5C9DC573F82024EBF2');
INSERT INTO "audit_events" VALUES('acme',9,1893456000000000,'{"format":1,"tenant":"acme","sequence":9,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"313220423ad75a823b7278cc4f77da5b4ed7b38d0861947abf41216f3ea2754d"}','{"salt":"01e472640439673fb4b81e9e81b6c8c9","request_id":"c67e9c9105034d9f8c08f0bd74ab0eea","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"double","disclosed":{"double":"raw"},"links":[],"reason":null,"effective_at":null}',X'84A3592FA28B8A7CC145CF24E318381F89A66433353100EE4C6AC22A6A7BDC17');
INSERT INTO "audit_events" VALUES('acme',10,1893456000000000,'{"format":1,"tenant":"acme","sequence":10,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"6c7fdb41c389b6dac450cc195fe3bd9640e2a6a4c7b6eef05332236facd9b329"}','{"salt":"5bb874c865b973918d41c13ab2f5c83a","request_id":"be5f8fc2dd8f4f91ab3a2b7986f6faf6","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"expire","disclosed":{"expire":"raw"},"links":[],"reason":null,"effective_at":null}',X'6CA67C786570C5A3703D272876DA38947E3908C73384E2799233B4B614184E0F');
INSERT INTO "audit_events" VALUES('acme',11,1893456000000000,'{"format":1,"tenant":"acme","sequence":11,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"17ddf8d9ed197da9c2168a17148f1f6047036841706fb6a880c44f282c42673b"}','{"salt":"a0cdfbe2250d7bcccca5edb250bb1464","request_id":"c7b80b7261124838828f746353778c5a","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"revoke","disclosed":{"revoke":"raw"},"links":[],"reason":null,"effective_at":null}',X'9CD2058B008C782397A6EFF8758BB3D02C3ED1474EA31A49FA6728110F088950');
INSERT INTO "audit_events" VALUES('acme',12,1893456000000000,'{"format":1,"tenant":"acme","sequence":12,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"77759fb8dc84b42e27fa74ea63c59eee79d8b51e309cd3a4338e304ca42773bd"}','{"salt":"a9ef4d98799394cfc3382080e3204af2","request_id":"dc008b8de110427584518873901bd829","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"delete","disclosed":{"delete":"raw"},"links":[],"reason":null,"effective_at":null}',X'7521BC3B153A3513BE0412FF892B06FE03D8351F10120C9629ADDA4D2C94DD9F');
INSERT INTO "audit_events" VALUES('acme',13,1893456000000000,'{"format":1,"tenant":"acme","sequence":13,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"e5dde8e30d7cabe3e22361e33ee763bfab03d67077dba86754d9d13ab272b031"}','{"salt":"2e03cb38ba2c2c78684e1ce91e63b7da","request_id":"95add8cbcb9940d1b5890a0271d3cd4f","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"purge","disclosed":{"purge":"raw"},"links":[],"reason":null,"effective_at":null}',X'F9B679E8A95D78773A0B07CE9D468A2018CBD2E867EC75C5478E7121684B4913');
INSERT INTO "audit_events" VALUES('acme',14,1893456000000000,'{"format":1,"tenant":"acme","sequence":14,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"02b084e0abe3e8c9d88444c4b33b7708aa7cdeefa3aee053e175f925479f0f2a"}','{"salt":"ab4e20da2ef3725ba8342d2e9da09a63","request_id":"retried","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"mem_01a2cdf45cb67f2e3faf0c9360d15b9b","disclosed":{"mem_01a2cdf45cb67f2e3faf0c9360d15b9b":"raw"},"links":[],"reason":null,"effective_at":null}',X'25AC6BF2F8F85A203CD4DE934855C633BC652AF383749526E9CD7467ED8CEDCB');
INSERT INTO "audit_events" VALUES('globex',1,1893456000000000,'{"format":1,"tenant":"globex","sequence":1,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"10a9b942dd4b26904db8ed30f6c0eb4c37e3c775ff40872f88639227941be446"}','{"salt":"e1a878adfdb264e5aa0dedd354fcdd16","request_id":"715149a128194ba087705e81b8eeb157","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"write","tenant_id":"globex"},"credential":"none","target":"tea","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'B448B37AA4C561732895DF5B7142DD3082D49CB795765E3C911F23DEEAFF0C3E');
INSERT INTO "audit_events" VALUES('acme',15,1893456000000000,'{"format":1,"tenant":"acme","sequence":15,"timestamp":"2030-01-01T00:00:00.000000Z","operation":"sync","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":14,"blanks":[],"details_digest":"26dc033da0629cce6977fa5c14e60d0d04d916aac6c2e2eba8bbcd5f72d36184"}','{"salt":"d9776d7904d90f5d0e20b574fd7bffa0","request_id":"dd43fd91524e4217a0aca79d79c808f6","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"read","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"__sync__","disclosed":{"tea":"raw","habit":"raw","pay":"masked","health":"metadata_only","office":"raw","brief":"raw","refund":"raw","twin":"raw","double":"raw","expire":"raw","revoke":"raw","delete":"raw","purge":"raw","mem_01a2cdf45cb67f2e3faf0c9360d15b9b":"raw"},"links":[],"reason":null,"effective_at":null}',X'CCDCADB4AB94BAA86FEF6FD1AFF0CE6EBEB105DF70009AF65ED519F2085DEBD1');
INSERT INTO "audit_events" VALUES('acme',16,1893456120000000,'{"format":1,"tenant":"acme","sequence":16,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"update","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"b0c9fd385ad7437a5e2f1ffcad5f34e1c396d3ce101f17a4e379cc4c353b1802"}','{"salt":"6c33fb911b9ba68ec7355cbf59026a7a","request_id":"410b30effa854467b74312a6f9a18ae4","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"habit","disclosed":{"habit":"raw"},"links":[],"reason":null,"effective_at":null}',X'10A9D99E2C0839914513E1FB8B7B0FBF10454CF0E815766FFA1CAD52C7E3D8C9');
INSERT INTO "audit_events" VALUES('acme',17,1893456120000000,'{"format":1,"tenant":"acme","sequence":17,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/pin","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"5a84638c8e6a97edaf169102b3b46fd655c4486a983482e2c432326df7c078ce"}','{"salt":"481d7634c615e0c96a7d50a96a8e6f9e","request_id":"14b6b3ebb83a472d809b3261179039d9","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"tea","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'21AB0B8617C291273155A5F45DF1193E06A533214E3656FF75901E8B07CC159A');
INSERT INTO "audit_events" VALUES('acme',18,1893456120000000,'{"format":1,"tenant":"acme","sequence":18,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/procedure/step","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9bb1de85636aa297cad3ccb4ba382eb90c47b3d7d3411f29748514715f4a5549"}','{"salt":"6523bbca5523061060a93e834e1e8a5a","request_id":"cca61d2c4d4b4a9bb6c217c9a8a6b2b3","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"refund","disclosed":{"refund":"raw"},"links":[],"reason":null,"effective_at":null}',X'06611FD7605FFB0F96F45FED567759E99DFAF486E3F33A952C17193F086C00E0');
INSERT INTO "audit_events" VALUES('acme',19,1893456120000000,'{"format":1,"tenant":"acme","sequence":19,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/merge","action":"delete","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"6482d80e1d441b77e3736052509c5038edcd8c3718647476f8aca3ed09618fe8"}','{"salt":"b04a02610b2d4771d23be761ac91bf2e","request_id":"4493818cfad84e56b44a1f57eeb68bd2","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"double","disclosed":{},"links":[{"source_memory_id":"twin","relation":"supersedes","target_memory_id":"double"}],"reason":null,"effective_at":null}',X'D58DA421A6C3D5B1B6E9815D4F96379329B2F48708457EA1F940E60256EDEA9C');
INSERT INTO "audit_events" VALUES('acme',20,1893456120000000,'{"format":1,"tenant":"acme","sequence":20,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/merge","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"082e77a5b9f61b057eb4970e8a82ab680a38d72d04c21435b08930665d17382e"}','{"salt":"c1fc95e3f3d9e3e456c32da01cdbc01d","request_id":"4493818cfad84e56b44a1f57eeb68bd2","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"update","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"twin","disclosed":{},"links":[{"source_memory_id":"twin","relation":"supersedes","target_memory_id":"double"}],"reason":null,"effective_at":null}',X'E8453061B55AB5482F55D61B6DF01981C8F7E4B08624F818BCDB5D7D2803221A');
INSERT INTO "audit_events" VALUES('acme',21,1893456120000000,'{"format":1,"tenant":"acme","sequence":21,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"search","action":"search","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"ec7e9401d4efe3a9dd70c706092ac70fe448a06ba13984762d10fed58db94efb"}','{"salt":"2ce500d1511c5191643d3e78cd5a5c74","request_id":"524214e66298429c818968a6323537a9","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"search","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"__search__","disclosed":{"tea":"raw"},"links":[],"reason":null,"effective_at":null}',X'ACF3E48E042147F43098D236A5110E0D200717031E358EA62C09555C1F97C920');
INSERT INTO "audit_events" VALUES('acme',22,1893456120000000,'{"format":1,"tenant":"acme","sequence":22,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"expire","action":"expire","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"644ce99d3dc29a1bf783772b611dda160575657a21ff585c9c06b84a0405a5e9"}','{"salt":"402840841df9e02ba95579cdbe3d2f38","request_id":"53d787a05c784d9486638784370f96e1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"expire","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"expire","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'777E9F027D713266E680EF6349191EFAB8C23DC02CD8CC5FB98A2AB53D27AC71');
INSERT INTO "audit_events" VALUES('acme',23,1893456120000000,'{"format":1,"tenant":"acme","sequence":23,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"revoke","action":"revoke","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"83affd5a7fa649fe6fb7ef1c07c6464d96e6087eb8703f8ff26a6f2fb4e0d85e"}','{"salt":"7f86387177bbd174dcf554066a1acc84","request_id":"c036b9b66d714a71bec41c1f14d4e31e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"revoke","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"revoke","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'4B6F8BE96565857D8F4CCD76703C3C0F99FB4C35248E1E231CE51191060901E4');
INSERT INTO "audit_events" VALUES('acme',24,1893456120000000,'{"format":1,"tenant":"acme","sequence":24,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"delete","action":"delete","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"8cf950e7ef5d9a6a3eb77ad9231ec7d6255114c4101d440a272366a216771d43"}','{"salt":"d11f5667c5fa10cf4805c814464f642b","request_id":"9342be1027b8465ebcd64d825f8a2944","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"delete","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"delete","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'5B3DF63EC73569DB9710EFDB0F22E443D672E328EDAED69B32E7B2A657F204FF');
INSERT INTO "audit_events" VALUES('acme',25,1893456120000000,'{"format":1,"tenant":"acme","sequence":25,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"purge","action":"purge","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"ae04df27f1360c8c3e20a5819168018e599417f9d18080ed93c764b189fdfee6"}','{"salt":"18ad797ff7719aa0162572fc779b0482","request_id":"d57e00813c9d472dbc5efdb4b7633ee1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"purge","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"purge","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'3442B5471FED0F5EF65A892AEA653B2BE994EF7769879ABC2A78477AE478993C');
INSERT INTO "audit_events" VALUES('acme',26,1893456120000000,'{"format":1,"tenant":"acme","sequence":26,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"export","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"0faa1654c9bb2b8b79763950dcbdfb37b875de4a3891f21a052a738c49efa86f"}','{"salt":"64dbc6c6a827fd3e978f5d863fc5b348","request_id":"77765ac7431f4e9eaddc55b174ff4e6d","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"read","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"__export__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'B4DFE27B73CAA4818154F5BDD9003AE4D65316171F6428882B7E7A2F5DE52B66');
INSERT INTO "audit_events" VALUES('acme',27,1893456120000000,'{"format":1,"tenant":"acme","sequence":27,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"export","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"e2b9e76ca66a37e8e3a1c31d43886af71442e924e318948c983b59496babb111"}','{"salt":"0c13d36b2391470a3c712c3cbd24aadf","request_id":"77765ac7431f4e9eaddc55b174ff4e6d","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"read","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"__export__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'3871FD1F2C00931FD007A9C083D72E09D8214957B6027DB1E0B50F304ECC3965');
INSERT INTO "audit_events" VALUES('acme',28,1893456120000000,'{"format":1,"tenant":"acme","sequence":28,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"tasks/get","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":8,"blanks":[],"details_digest":"444593d6449318a94d768c134beabece6c3f88f586e70c948273345c9275d09a"}','{"salt":"5b4ee6cee38eb65d8ea19b7a8491f9bb","request_id":"b90d04127c054843b8ef374a452764fc","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"read","tenant_id":"acme","session_id":"s1"},"credential":"none","target":"__task__","disclosed":{"tea":"raw","habit":"raw","pay":"masked","health":"metadata_only","office":"raw","refund":"raw","twin":"raw","mem_01a2cdf45cb67f2e3faf0c9360d15b9b":"raw"},"links":[],"reason":null,"effective_at":null}',X'44AB91DD386F503E09B1F4CE305317F254E845C18E4D05E981DA3FEA522B2B2A');
INSERT INTO "audit_events" VALUES('acme',29,1893456120000000,'{"format":1,"tenant":"acme","sequence":29,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/keys/create","action":"write","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"fb5adef9a8a6e5ed65932d808b25fcf61602d43f4e52259dfebdff578bcb106f"}','{"salt":"a490a20806a83055e15a4e2f9a9a4a26","request_id":"b5ddbae67a1a4f3bbffa1781470762de","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"write","tenant_id":"acme"},"credential":"admin.key","target":"key_36c99ce2ae853a3c3408","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'C3DC703EE19E126BE1BA8056EE687E6AD1911F08E0A95E3CDFA9308178ADD139');
INSERT INTO "audit_events" VALUES('acme',30,1893456120000000,'{"format":1,"tenant":"acme","sequence":30,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/keys/create","action":"write","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"8455b6b731d82a7b2bf0f774be4101624bc0ebf5e828c24a9e845c00c8069f52"}','{"salt":"e25e07d28cfaf669a6efde0a61117ebd","request_id":"2040389f26e049f684199ed5177a8584","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"write","tenant_id":"acme"},"credential":"admin.key","target":"key_5249e04295464cd3e55b","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'5155E97A7E58BD6E86F58C5A92F926A9CE314E553765740C7D394FA68C87A62E');
INSERT INTO "audit_events" VALUES('acme',31,1893456120000000,'{"format":1,"tenant":"acme","sequence":31,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/keys/revoke","action":"revoke","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"d722bb4544482cc14fb2b124f1acdd26cde85b5eee0bcec7d4cb18c5833cd186"}','{"salt":"70724ade7ba013bd5b09b9f478d635bd","request_id":"c054af8323294b6c8893f5b38e7070db","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"revoke","tenant_id":"acme"},"credential":"admin.key","target":"key_5249e04295464cd3e55b","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'57D27E9B310F0744B0DCD2712C6CE349F3DDEE62B818012A5CEB2A0844072DE2');
INSERT INTO "audit_events" VALUES('acme',32,1893456120000000,'{"format":1,"tenant":"acme","sequence":32,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/review/submit","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"held_for_review","applied_rules":[],"return_mode":"metadata_only"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"39fbd8819a60266bd744b0a211cc36e082a48d6290280caa0ec223ba540b73b1"}','{"salt":"379ea0fb707364e205482b6e6536e4e8","request_id":"c8071738280c4a419e17d9b2449656e4","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"bo"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"m-89be56890d7845cd8c716fb69b2f9536","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'028CB14BB38B3457DCB7C8B061768C9616BF4CB1D428C248B9554DB834E0737B');
INSERT INTO "audit_events" VALUES('acme',33,1893456120000000,'{"format":1,"tenant":"acme","sequence":33,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"ffa0b71ddc33c749280782533904d5ec590ea0b7b9093da7199bbceabafe0ee3"}','{"salt":"3499b74baafef6b6346f778d4238c91c","request_id":"21e855645abf48388b894f448c2c5fb5","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"bo"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"lease","disclosed":{"lease":"raw"},"links":[],"reason":null,"effective_at":null}',X'E3E633C0E838DA2C9C0DB213C3FB6AE426CDDBBA69E5DE19336E953F47A39987');
INSERT INTO "audit_events" VALUES('acme',34,1893456120000000,'{"format":1,"tenant":"acme","sequence":34,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/hold/place","action":"update","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"905392997d46e0e1eac3a44b3b926e076bb2d396e1c3be309b14079b1ddf8d76"}','{"salt":"6b136107d4e12663b9a35894a0861949","request_id":"ae62fe4a66634b7380b99e5ec325012e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"update","tenant_id":"acme"},"credential":"admin.key","target":"lease","disclosed":{},"links":[],"reason":"hold_01a2cdf45e17f301c6fe3251a0fe9281: Case 17","effective_at":null}',X'D130FBB47E06C376454817E0ACAC6414110B199AAA636CEA34E53A4434702ACF');
INSERT INTO "audit_events" VALUES('acme',35,1893456120000000,'{"format":1,"tenant":"acme","sequence":35,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"32c1b979703b19b9988096af5588f5b685a43dff667b9ede65ae8bee519db596"}','{"salt":"be7d57fac36ab048cd668dc438b62262","request_id":"704e1a20391c445c88281166e5a4bad6","policy_context":{"actor_agent":"rogue","acting_for_subject":{"kind":"user","id":"bo"},"requested_action":"write","tenant_id":"acme"},"credential":"none","target":"m-176ac9ff2e7e4e7cbcbdf7b0521e6c95","disclosed":{"m-176ac9ff2e7e4e7cbcbdf7b0521e6c95":"raw"},"links":[],"reason":null,"effective_at":null}',X'2BB5B7A9EF39FC6B1D607BE637D80E86D5C778F15FFBC11A45C2E1173E2B44E0');
INSERT INTO "audit_events" VALUES('acme',36,1893456120000000,'{"format":1,"tenant":"acme","sequence":36,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/recover","action":"revoke","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["oversee"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"9123bb5a937e830a6080915309e216cbfa33025e796ee7f5435f52d2828b4ede"}','{"salt":"85b775c2bcb31ede1f4bb99b68e81055","request_id":"ee8953bf050d4b01803ec27a5d78881e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"revoke","tenant_id":"acme"},"credential":"admin.key","target":"__recover__","disclosed":{},"links":[],"reason":"rec_a3f6a80ce6e260cddb05","effective_at":null}',X'8536E4761302BE7DFCFCA6F97744BB7978B30C5349131ADBA0F064DE166D4C33');
INSERT INTO "audit_events" VALUES('acme',37,1893456120000000,'{"format":1,"tenant":"acme","sequence":37,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/recover","action":"revoke","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["oversee"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"15a1a72215e89b895b0cea4bd667168a7d23d290c7e71798bc7817400a76ddde"}','{"salt":"908f973b3dbb59e7e05ed5a1c620d180","request_id":"ee8953bf050d4b01803ec27a5d78881e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"revoke","tenant_id":"acme"},"credential":"admin.key","target":"m-176ac9ff2e7e4e7cbcbdf7b0521e6c95","disclosed":{},"links":[],"reason":"rec_a3f6a80ce6e260cddb05","effective_at":null}',X'8402AB3389C990FCE80282FEC49E9BFD6387915F915FCC356472BE3504798B4B');
INSERT INTO "audit_events" VALUES('acme',38,1893456120000000,'{"format":1,"tenant":"acme","sequence":38,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/recover","action":"revoke","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["oversee"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"e2d5e1a7fee3fedc65bcb74d48286ba0014ba4014c281250542adb19798bf785"}','{"salt":"fb500143c7d4472eb25959c2a4f32c06","request_id":"ee8953bf050d4b01803ec27a5d78881e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"revoke","tenant_id":"acme"},"credential":"admin.key","target":"__recover__","disclosed":{},"links":[],"reason":"rec_a3f6a80ce6e260cddb05","effective_at":null}',X'09EC642DA72CB7FC6F067844CFCD40FFAB59CFF8DF9AB6DF75972D8832B4A398');
INSERT INTO "audit_events" VALUES('acme',39,1893456120000000,'{"format":1,"tenant":"acme","sequence":39,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/recover","action":"revoke","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["oversee"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"dfb15eaf518015d3801428ce39a346472ac9c6b4cf7ba31df5967403b4b6a603"}','{"salt":"0215847df87e71a5d2dad269547e52c1","request_id":"ee8953bf050d4b01803ec27a5d78881e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"revoke","tenant_id":"acme"},"credential":"admin.key","target":"__recover__","disclosed":{},"links":[],"reason":"rec_a3f6a80ce6e260cddb05","effective_at":null}',X'7A66F0D8E9955A1FE57574AE3AE97C30EEEFC60839C700774F5EA329029643E7');
INSERT INTO "audit_events" VALUES('acme',40,1893456120000000,'{"format":1,"tenant":"acme","sequence":40,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"099fd0354692313bbeb15144b0ab60f0262213dd1dd296c95ea8a3540be94b7d"}',NULL,X'846CF14047247DD5A4B583E9AE5915986885F6C337171E7DAEB45B703DF7931A');
INSERT INTO "audit_events" VALUES('acme',41,1893456120000000,'{"format":1,"tenant":"acme","sequence":41,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/subject/erase","action":"purge","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"13b23a920c0101b23c09cf77f141e0e794a79fa70816e85666897c2dbc2a2f08"}','{"salt":"53919a471bdbdf7dc34f8835b237beeb","request_id":"8235ce88071c430fbdf3be3140079c9e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"purge","tenant_id":"acme"},"credential":"admin.key","target":"subject:0770fe7fb281a99f1361c509e419c686","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'66D1B3F82A40BC122E8464C4956A6951D328E1191E96C46292AD68F34E7791CE');
INSERT INTO "audit_events" VALUES('acme',42,1893456120000000,'{"format":1,"tenant":"acme","sequence":42,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/subject/erase","action":"purge","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[40],"details_digest":"e6d5de39ba381100901e30017e33b2f112432adf74820ef111fd311beb32421c"}','{"salt":"667e39d9dd3b163dd7d7bc7155ddcca6","request_id":"8235ce88071c430fbdf3be3140079c9e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"purge","tenant_id":"acme"},"credential":"admin.key","target":"subject:0770fe7fb281a99f1361c509e419c686","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'CAD0FE1423C7330B23AF023BDEF761466F8CC04ACFAB1CA9793232A592927DB3');
INSERT INTO "audit_events" VALUES('acme',43,1893456120000000,'{"format":1,"tenant":"acme","sequence":43,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/subject/erase","action":"purge","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"e840a62cb49d11ac8f899991b4ab7b8f2fdd40eb210606d87332cfbeb913f439"}','{"salt":"9b872beef1372c187d4f79c6f0d8b6b4","request_id":"8235ce88071c430fbdf3be3140079c9e","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"operator"},"requested_action":"purge","tenant_id":"acme"},"credential":"admin.key","target":"subject:0770fe7fb281a99f1361c509e419c686","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'62D9FAF4BB9037436879299EA3328D772DC1FEFECBB5F73E2EF80B246D2152AC');
INSERT INTO "audit_events" VALUES('amp',1,1893456120000000,'{"format":1,"tenant":"amp","sequence":1,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"303bb94df821f0566e9f5140065ad9c8c772fd46327a5ac45da4e1e825e92373"}','{"salt":"9d3af5a512090df051adaef8bc29ff74","request_id":"req_01a2cdf45ecdca722b4ad103209d280c","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"write","tenant_id":"amp","channel":"mcp"},"credential":"mcp-stdio","target":"mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45","disclosed":{"mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45":"raw"},"links":[],"reason":null,"effective_at":null}',X'4C1DF0902A25A37950A3DFC5380B186585018CB2A62355AF163FCFA61F835D69');
INSERT INTO "audit_events" VALUES('memorywire',1,1893456120000000,'{"format":1,"tenant":"memorywire","sequence":1,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"27f6ebe41b0f8f70e60165a20ff47b579f034a01ff0b28f8fed40f29accccde3"}','{"salt":"b3b5aeca294458975297a939f1f20be3","request_id":"req_01a2cdf45f396934605e5b29bcc40aaa","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"write","tenant_id":"memorywire","channel":"mcp"},"credential":"mcp-stdio","target":"mem_01a2cdf45f39534c9d02232f9d1720ac","disclosed":{"mem_01a2cdf45f39534c9d02232f9d1720ac":"raw"},"links":[],"reason":null,"effective_at":null}',X'180425FA125CE504764EE90156947EBE0C672311B8638B740DF46A2ABC5436AE');
INSERT INTO "audit_events" VALUES('amp-memory',1,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":1,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"40851ccc82993356bfaf4700c74af19c3859d7775cd0582d484a3241e6c067bc"}','{"salt":"2733948f868e8c5a35bb5a4f72f8bfdf","request_id":"req_01a2cdf45f6d46a54350d299f54255d1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"write","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"f6e2db49-23dd-4c73-bc22-76b738d3f191","disclosed":{"f6e2db49-23dd-4c73-bc22-76b738d3f191":"raw"},"links":[],"reason":null,"effective_at":null}',X'8462F2238F443B4F9A8622D20763167D22F82B532AE4B1CD9CFF8CBDACB6EB24');
INSERT INTO "audit_events" VALUES('amp-memory',2,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":2,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/find","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"751263a63fb74e15ac101fd33a7202bd0a9b11aa06c21c9ce3b757d2c6a205dc"}','{"salt":"d15fb6711aca58b51354b3c179ff6d47","request_id":"req_01a2cdf45f71e2f564ac8e6ad3750ef1","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"search","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"__find__","disclosed":{"f6e2db49-23dd-4c73-bc22-76b738d3f191":"raw"},"links":[],"reason":null,"effective_at":null}',X'81A2DEE279B8A81F9EAF6774E5BB21E413A748D239A2146CCF2CFFCBA669A16B');
INSERT INTO "audit_events" VALUES('amp-memory',3,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":3,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/consolidate","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"29b91702d2ce06ef67347280a3ecf04f46c08066907746240c8173da6580d1f7"}','{"salt":"ad01f7a95244917ccf15e3349b09f36c","request_id":"req_01a2cdf45f8e1bb679efd233628310ac","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"update","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"f6e2db49-23dd-4c73-bc22-76b738d3f191","disclosed":{},"links":[],"reason":"consolidation: promoted","effective_at":null}',X'7441F30C72DFE0647E9457F080965ECD90B7EBAB1B9556429E5490766F6C3CBF');
INSERT INTO "audit_events" VALUES('amp-memory',4,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":4,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/consolidate","action":"update","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"696092e191b5211574aac38dddd7d2c097569edd5efaa8f7aadfb466276227cb"}','{"salt":"70e9576d27429b6c81154a42f9a34561","request_id":"req_01a2cdf45f8e1bb679efd233628310ac","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"update","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"__consolidate__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'2FFB656D250DCAACF8D99958C7FEDC041ED55A5964E7B1DD998521EF601D4B41');
INSERT INTO "audit_events" VALUES('amp-memory',5,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":5,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"e682bc5800e155dc15e3178485d65a81449c00f4dffc1f5e592a7b52295fb204"}','{"salt":"4e366dba215fe6182741f6d405f7ac2a","request_id":"req_01a2cdf45fa3c2fc19bc3b26402e7eb9","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"write","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"9590a464-f604-4c7e-8de7-1e6bf6aa03ee","disclosed":{"9590a464-f604-4c7e-8de7-1e6bf6aa03ee":"raw"},"links":[],"reason":null,"effective_at":null}',X'BD19627DA355A4B1FE4BF9013B49D1702A2C15890A8DCEB938590C36F3172E9E');
INSERT INTO "audit_events" VALUES('amp-memory',6,1893456120000000,'{"format":1,"tenant":"amp-memory","sequence":6,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/find","action":"read","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"6001fdb7535ce9449749a5c6e5b5767734dcd20375a6863d95f2838882ff6ddf"}','{"salt":"97a8bec3fa34e075b0b1909e72550c8f","request_id":"req_01a2cdf45fa5a80cfab7ddba9bf02c6d","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"search","tenant_id":"amp-memory","channel":"mcp"},"credential":"mcp-stdio","target":"__find__","disclosed":{"9590a464-f604-4c7e-8de7-1e6bf6aa03ee":"raw"},"links":[],"reason":null,"effective_at":null}',X'B333F6F787BA7FA8FDF38492A0BC9D538FDF61DCFC7B4D7AD208EAE6DBD77A29');
INSERT INTO "audit_events" VALUES('ai-memory',1,1893456120000000,'{"format":1,"tenant":"ai-memory","sequence":1,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"write","action":"write","role":"agent","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"b1eae3378085422f639cef1388de47901f5be38102eb281be4ee2f01b171a479"}','{"salt":"3570ecf64692115e204f2f8a03ab5b0d","request_id":"req_01a2cdf45fc155881940e1c7cce332e6","policy_context":{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"di"},"requested_action":"write","tenant_id":"ai-memory","channel":"mcp"},"credential":"mcp-stdio","target":"aim_75f8d346ea500c36ab9b78f19a3a30d6","disclosed":{"aim_75f8d346ea500c36ab9b78f19a3a30d6":"raw"},"links":[],"reason":null,"effective_at":null}',X'7C481FCF3CAC9AAF9DA9144915A204898105A8C807D17A614A9A81D2D82F456E');
INSERT INTO "audit_events" VALUES('acme',44,1893456120000000,'{"format":1,"tenant":"acme","sequence":44,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/subject/erase","action":"purge","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["administer"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"62772b991f7169a47dc5b3643cc1d29e476df99302b0d1e804299e3b66c4f36f"}','{"salt":"0f6b647c09d3f89cd2593e78c8f828de","request_id":"req_cb54a3fa109a4b7da2b1539637ca7107","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"purge","tenant_id":"acme"},"credential":"admin.key","target":"subject:0770fe7fb281a99f1361c509e419c686","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'1E2C60FA84EF479927E31FA2F92A32440ECD2FC5651A176FE1177A038FE18558');
INSERT INTO "audit_events" VALUES('acme',45,1893456120000000,'{"format":1,"tenant":"acme","sequence":45,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/tenants","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":6,"blanks":[],"details_digest":"f97b94acfdafaaaa1cbd3a8c9489c72c45a520becf21b0afff20321e654021fb"}','{"salt":"25f1d2c2abe3747575cf9fc95db2975f","request_id":"req_4287d2a57b0341198638b3a89371ad9e","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme","correlation_id":"run_a771133f5e124945aeda938df3328ba3"},"credential":"admin.key","target":"__tenants__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'6417F7BBE3CBE829029F17036DCE38F43284BA9F5E51E10EBBCFB04F1256DBF6');
INSERT INTO "audit_events" VALUES('acme',46,1893456120000000,'{"format":1,"tenant":"acme","sequence":46,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"export","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["use-memory"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":15,"blanks":[],"details_digest":"5906fa118a3105545905dc6180cfd18cb7e23964468f33a11bc05928c00a50e7"}','{"salt":"f671cc8885330aac42e336e599ec9384","request_id":"req_9b6c39334c39441ca00785041c2f8ffb","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme","correlation_id":"run_a771133f5e124945aeda938df3328ba3"},"credential":"admin.key","target":"__export__","disclosed":{"tea":"raw","habit":"raw","pay":"raw","health":"raw","office":"raw","brief":"raw","refund":"raw","twin":"raw","double":"raw","expire":"raw","revoke":"raw","delete":"raw","mem_01a2cdf45cb67f2e3faf0c9360d15b9b":"raw","lease":"raw","m-176ac9ff2e7e4e7cbcbdf7b0521e6c95":"raw"},"links":[],"reason":null,"effective_at":null}',X'5C1AEEBF609533F587D368853247BAA31FC02FDC717D92E7BA324875450A5249');
INSERT INTO "audit_events" VALUES('acme',47,1893456120000000,'{"format":1,"tenant":"acme","sequence":47,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/audit/key","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"public_key","applied_rules":[],"return_mode":"metadata_only"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":null,"blanks":[],"details_digest":"f2640413d313b839aaf19c00f91e6bab5f5983e55a444e796beb51c56c7a8b9c"}','{"salt":"6f32b603ae83b44033b5c6c77fd348c6","request_id":"req_00019fdbca7e4ce7bed9ea1a8b29e789","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme"},"credential":"admin.key","target":"__audit__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'04F18A2CAD2D6219911171EEA3F7178A045F04B285357F33CCD10EDD9CA49C57');
INSERT INTO "audit_events" VALUES('acme',48,1893456120000000,'{"format":1,"tenant":"acme","sequence":48,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/audit/checkpoint","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["read-audit"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"957ab02e3eb599860baf35c5b20383f179e5aa010f4ec4cf2c2134f95687c9ee"}','{"salt":"cf24d786434140fecf14944cd59dd641","request_id":"req_fd24e6d6a7044302a9a4bf29ef8317ae","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme"},"credential":"admin.key","target":"__audit__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'560B6AD10A3835F7414CACE5BE225E5DEAA2B95273913650C49C0E6AA59AED51');
INSERT INTO "audit_events" VALUES('acme',49,1893456120000000,'{"format":1,"tenant":"acme","sequence":49,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/audit/checkpoint","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["read-audit"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":1,"blanks":[],"details_digest":"28d8f8da95f58b20b8677c6fcdf3fed67d893913aa89ffb736ae3c70ef89e709"}','{"salt":"6441efe7420d363e8a0ddc643692c4f0","request_id":"req_d67b455d52c344cf9ddb6e8a432a6d0f","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme"},"credential":"admin.key","target":"__audit__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'F5205E7DA6676F9835621D37CFB367A9AEE683A1747609BD92A918B1D1701E6D');
INSERT INTO "audit_events" VALUES('acme',50,1893456120000000,'{"format":1,"tenant":"acme","sequence":50,"timestamp":"2030-01-01T00:02:00.000000Z","operation":"ext/audit/export","action":"read","role":"admin","decision":{"decision":"allow","reason_code":"allowed","applied_rules":["read-audit"],"return_mode":"raw"},"policy_version":"cedar:154acf9a8b7e","backend":"sqlite","result_count":49,"blanks":[],"details_digest":"d0513094a1ef476d142101957e37061ef05409472a303d50a1c39ae82e30d1e7"}','{"salt":"8396a7426d9e2ccb405e14800864672c","request_id":"req_c679c121940540fb9a7c02765c3eaed3","policy_context":{"actor_agent":"memwarden-cli","acting_for_subject":{"kind":"user","id":"me"},"requested_action":"read","tenant_id":"acme"},"credential":"admin.key","target":"__audit__","disclosed":{},"links":[],"reason":null,"effective_at":null}',X'F80AD24D91CBE629A05551404DB27D8D99DA2039A389C7D1509FB48062D8C8DF');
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
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,1,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,2,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,3,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,4,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,5,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,6,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,7,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,8,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,9,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,10,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,11,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,12,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,13,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,14,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,15,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,16,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,17,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,18,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,19,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,20,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,21,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,22,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,23,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,24,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,25,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,26,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,27,1);
INSERT INTO "audit_tags" VALUES('acme',-9030207322532463134,28,1);
INSERT INTO "audit_tags" VALUES('acme',-8971746088843986334,9,1);
INSERT INTO "audit_tags" VALUES('acme',-8971746088843986334,15,0);
INSERT INTO "audit_tags" VALUES('acme',-8971746088843986334,19,1);
INSERT INTO "audit_tags" VALUES('acme',-8971746088843986334,20,0);
INSERT INTO "audit_tags" VALUES('acme',-8971746088843986334,46,0);
INSERT INTO "audit_tags" VALUES('acme',-8735913521033388870,31,1);
INSERT INTO "audit_tags" VALUES('acme',-8663593953848017470,35,1);
INSERT INTO "audit_tags" VALUES('acme',-8185681413159591734,13,1);
INSERT INTO "audit_tags" VALUES('acme',-8185681413159591734,15,0);
INSERT INTO "audit_tags" VALUES('acme',-8185681413159591734,25,1);
INSERT INTO "audit_tags" VALUES('acme',-8078802181977489999,6,1);
INSERT INTO "audit_tags" VALUES('acme',-7686988422553066112,6,1);
INSERT INTO "audit_tags" VALUES('acme',-7686988422553066112,15,0);
INSERT INTO "audit_tags" VALUES('acme',-7686988422553066112,46,0);
INSERT INTO "audit_tags" VALUES('acme',-7387628380160856602,49,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,44,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,45,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,46,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,47,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,48,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,49,1);
INSERT INTO "audit_tags" VALUES('acme',-7278442780414708582,50,1);
INSERT INTO "audit_tags" VALUES('acme',-7255059989615364388,46,1);
INSERT INTO "audit_tags" VALUES('acme',-7016805575361531415,15,1);
INSERT INTO "audit_tags" VALUES('acme',-7013960985472632541,45,1);
INSERT INTO "audit_tags" VALUES('acme',-6963041313577133127,14,1);
INSERT INTO "audit_tags" VALUES('acme',-6963041313577133127,15,0);
INSERT INTO "audit_tags" VALUES('acme',-6963041313577133127,28,0);
INSERT INTO "audit_tags" VALUES('acme',-6963041313577133127,46,0);
INSERT INTO "audit_tags" VALUES('acme',-6925550095170843776,16,1);
INSERT INTO "audit_tags" VALUES('acme',-6925550095170843776,17,1);
INSERT INTO "audit_tags" VALUES('acme',-6925550095170843776,18,1);
INSERT INTO "audit_tags" VALUES('acme',-6925550095170843776,20,1);
INSERT INTO "audit_tags" VALUES('acme',-6925550095170843776,34,1);
INSERT INTO "audit_tags" VALUES('acme',-6480643308663459930,13,1);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,1,1);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,2,0);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,15,0);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,17,1);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,21,0);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,28,0);
INSERT INTO "audit_tags" VALUES('acme',-6396064062486305817,46,0);
INSERT INTO "audit_tags" VALUES('acme',-6235841327636859846,25,1);
INSERT INTO "audit_tags" VALUES('acme',-6235841327636859846,41,1);
INSERT INTO "audit_tags" VALUES('acme',-6235841327636859846,42,1);
INSERT INTO "audit_tags" VALUES('acme',-6235841327636859846,43,1);
INSERT INTO "audit_tags" VALUES('acme',-6235841327636859846,44,1);
INSERT INTO "audit_tags" VALUES('acme',-5861613004322409810,8,1);
INSERT INTO "audit_tags" VALUES('acme',-5336353784415037080,47,1);
INSERT INTO "audit_tags" VALUES('acme',-5336353784415037080,48,1);
INSERT INTO "audit_tags" VALUES('acme',-5336353784415037080,49,1);
INSERT INTO "audit_tags" VALUES('acme',-5336353784415037080,50,1);
INSERT INTO "audit_tags" VALUES('acme',-4998381893138711403,19,1);
INSERT INTO "audit_tags" VALUES('acme',-4998381893138711403,20,1);
INSERT INTO "audit_tags" VALUES('acme',-4735560127621091282,5,1);
INSERT INTO "audit_tags" VALUES('acme',-4048323910462292233,9,1);
INSERT INTO "audit_tags" VALUES('acme',-3432447246333789768,29,1);
INSERT INTO "audit_tags" VALUES('acme',-3429807707889824709,10,1);
INSERT INTO "audit_tags" VALUES('acme',-3429807707889824709,15,0);
INSERT INTO "audit_tags" VALUES('acme',-3429807707889824709,22,1);
INSERT INTO "audit_tags" VALUES('acme',-3429807707889824709,46,0);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,2,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,3,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,4,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,5,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,6,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,7,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,8,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,9,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,10,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,11,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,12,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,13,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,14,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,15,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,16,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,17,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,18,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,19,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,20,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,21,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,22,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,23,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,24,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,25,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,26,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,27,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,28,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,29,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,30,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,31,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,32,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,33,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,34,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,36,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,37,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,38,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,39,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,41,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,42,1);
INSERT INTO "audit_tags" VALUES('acme',-3196321001724728943,43,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,15,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,26,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,27,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,28,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,45,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,46,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,47,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,48,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,49,1);
INSERT INTO "audit_tags" VALUES('acme',-3125183757656280754,50,1);
INSERT INTO "audit_tags" VALUES('acme',-3003658797276065864,34,1);
INSERT INTO "audit_tags" VALUES('acme',-2833472144674062877,44,1);
INSERT INTO "audit_tags" VALUES('acme',-2722298191513023494,7,1);
INSERT INTO "audit_tags" VALUES('acme',-2722298191513023494,15,0);
INSERT INTO "audit_tags" VALUES('acme',-2722298191513023494,18,1);
INSERT INTO "audit_tags" VALUES('acme',-2722298191513023494,28,0);
INSERT INTO "audit_tags" VALUES('acme',-2722298191513023494,46,0);
INSERT INTO "audit_tags" VALUES('acme',-2668135096750408985,28,1);
INSERT INTO "audit_tags" VALUES('acme',-2462594671902533808,35,1);
INSERT INTO "audit_tags" VALUES('acme',-2410990957666546058,7,1);
INSERT INTO "audit_tags" VALUES('acme',-2208248831102849446,41,1);
INSERT INTO "audit_tags" VALUES('acme',-2208248831102849446,42,1);
INSERT INTO "audit_tags" VALUES('acme',-2208248831102849446,43,1);
INSERT INTO "audit_tags" VALUES('acme',-2208248831102849446,44,1);
INSERT INTO "audit_tags" VALUES('acme',-1864511149488448095,4,1);
INSERT INTO "audit_tags" VALUES('acme',-1864511149488448095,15,0);
INSERT INTO "audit_tags" VALUES('acme',-1864511149488448095,28,0);
INSERT INTO "audit_tags" VALUES('acme',-1864511149488448095,46,0);
INSERT INTO "audit_tags" VALUES('acme',-1440606900336816207,32,1);
INSERT INTO "audit_tags" VALUES('acme',-1277296181669869076,48,1);
INSERT INTO "audit_tags" VALUES('acme',-981742971084180205,12,1);
INSERT INTO "audit_tags" VALUES('acme',-981742971084180205,15,0);
INSERT INTO "audit_tags" VALUES('acme',-981742971084180205,24,1);
INSERT INTO "audit_tags" VALUES('acme',-981742971084180205,46,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,29,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,30,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,31,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,34,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,36,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,37,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,38,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,39,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,41,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,42,0);
INSERT INTO "audit_tags" VALUES('acme',-888655932429289298,43,0);
INSERT INTO "audit_tags" VALUES('acme',-830282833753442700,30,1);
INSERT INTO "audit_tags" VALUES('acme',-830282833753442700,31,1);
INSERT INTO "audit_tags" VALUES('acme',-760248369770986946,2,1);
INSERT INTO "audit_tags" VALUES('acme',-572128186286582769,21,1);
INSERT INTO "audit_tags" VALUES('acme',-412866021463367937,36,1);
INSERT INTO "audit_tags" VALUES('acme',-412866021463367937,38,1);
INSERT INTO "audit_tags" VALUES('acme',-412866021463367937,39,1);
INSERT INTO "audit_tags" VALUES('acme',-343570801251058495,22,1);
INSERT INTO "audit_tags" VALUES('acme',-324200128337583132,12,1);
INSERT INTO "audit_tags" VALUES('acme',-321259457409010632,24,1);
INSERT INTO "audit_tags" VALUES('acme',631992795340272576,41,1);
INSERT INTO "audit_tags" VALUES('acme',631992795340272576,42,1);
INSERT INTO "audit_tags" VALUES('acme',631992795340272576,43,1);
INSERT INTO "audit_tags" VALUES('acme',644780458160989650,32,1);
INSERT INTO "audit_tags" VALUES('acme',702262060532313615,11,1);
INSERT INTO "audit_tags" VALUES('acme',702262060532313615,15,0);
INSERT INTO "audit_tags" VALUES('acme',702262060532313615,23,1);
INSERT INTO "audit_tags" VALUES('acme',702262060532313615,46,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,44,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,45,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,46,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,47,1);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,48,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,49,0);
INSERT INTO "audit_tags" VALUES('acme',894472607512410178,50,0);
INSERT INTO "audit_tags" VALUES('acme',922208452428589490,30,1);
INSERT INTO "audit_tags" VALUES('acme',1212538488392186425,3,1);
INSERT INTO "audit_tags" VALUES('acme',1458311205952586238,32,1);
INSERT INTO "audit_tags" VALUES('acme',1458311205952586238,33,1);
INSERT INTO "audit_tags" VALUES('acme',1458311205952586238,35,1);
INSERT INTO "audit_tags" VALUES('acme',1547579500762495689,47,1);
INSERT INTO "audit_tags" VALUES('acme',1577123900134442055,33,1);
INSERT INTO "audit_tags" VALUES('acme',2015101194797894282,35,1);
INSERT INTO "audit_tags" VALUES('acme',2015101194797894282,37,1);
INSERT INTO "audit_tags" VALUES('acme',2015101194797894282,46,0);
INSERT INTO "audit_tags" VALUES('acme',2618742852719968540,15,1);
INSERT INTO "audit_tags" VALUES('acme',2794195410168730101,5,1);
INSERT INTO "audit_tags" VALUES('acme',2794195410168730101,15,0);
INSERT INTO "audit_tags" VALUES('acme',2794195410168730101,28,0);
INSERT INTO "audit_tags" VALUES('acme',2794195410168730101,46,0);
INSERT INTO "audit_tags" VALUES('acme',3067413169519794414,11,1);
INSERT INTO "audit_tags" VALUES('acme',3204953763596599954,3,1);
INSERT INTO "audit_tags" VALUES('acme',3204953763596599954,15,0);
INSERT INTO "audit_tags" VALUES('acme',3204953763596599954,28,0);
INSERT INTO "audit_tags" VALUES('acme',3204953763596599954,46,0);
INSERT INTO "audit_tags" VALUES('acme',3597817749753886060,10,1);
INSERT INTO "audit_tags" VALUES('acme',4252470982563265337,26,1);
INSERT INTO "audit_tags" VALUES('acme',4252470982563265337,27,1);
INSERT INTO "audit_tags" VALUES('acme',4252470982563265337,46,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,2,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,3,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,4,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,5,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,6,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,7,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,8,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,9,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,10,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,11,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,12,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,13,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,14,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,29,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,30,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,32,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,33,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,35,1);
INSERT INTO "audit_tags" VALUES('acme',4663675424242141112,40,1);
INSERT INTO "audit_tags" VALUES('acme',5030708189587357680,18,1);
INSERT INTO "audit_tags" VALUES('acme',5061061572609950752,36,1);
INSERT INTO "audit_tags" VALUES('acme',5061061572609950752,37,1);
INSERT INTO "audit_tags" VALUES('acme',5061061572609950752,38,1);
INSERT INTO "audit_tags" VALUES('acme',5061061572609950752,39,1);
INSERT INTO "audit_tags" VALUES('acme',5338438024031014234,26,1);
INSERT INTO "audit_tags" VALUES('acme',5338438024031014234,27,1);
INSERT INTO "audit_tags" VALUES('acme',5745826124188712242,14,1);
INSERT INTO "audit_tags" VALUES('acme',6099191653203840429,25,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,23,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,31,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,36,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,37,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,38,1);
INSERT INTO "audit_tags" VALUES('acme',6113986904125442636,39,1);
INSERT INTO "audit_tags" VALUES('acme',6121545500399442838,19,1);
INSERT INTO "audit_tags" VALUES('acme',6121545500399442838,24,1);
INSERT INTO "audit_tags" VALUES('acme',6328149568585264288,50,1);
INSERT INTO "audit_tags" VALUES('acme',6953350167783122099,22,1);
INSERT INTO "audit_tags" VALUES('acme',7166393433673340174,21,1);
INSERT INTO "audit_tags" VALUES('acme',7468901269162168311,16,1);
INSERT INTO "audit_tags" VALUES('acme',7495582890093575013,21,1);
INSERT INTO "audit_tags" VALUES('acme',7525283381270693076,29,1);
INSERT INTO "audit_tags" VALUES('acme',7527404528223002804,23,1);
INSERT INTO "audit_tags" VALUES('acme',7650202577821042999,2,1);
INSERT INTO "audit_tags" VALUES('acme',7650202577821042999,15,0);
INSERT INTO "audit_tags" VALUES('acme',7650202577821042999,16,1);
INSERT INTO "audit_tags" VALUES('acme',7650202577821042999,28,0);
INSERT INTO "audit_tags" VALUES('acme',7650202577821042999,46,0);
INSERT INTO "audit_tags" VALUES('acme',7666064706559206312,17,1);
INSERT INTO "audit_tags" VALUES('acme',7682755833851076001,33,1);
INSERT INTO "audit_tags" VALUES('acme',7682755833851076001,34,1);
INSERT INTO "audit_tags" VALUES('acme',7682755833851076001,46,0);
INSERT INTO "audit_tags" VALUES('acme',8167763222475438166,1,1);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,8,1);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,15,0);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,19,0);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,20,1);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,28,0);
INSERT INTO "audit_tags" VALUES('acme',8314890276867064951,46,0);
INSERT INTO "audit_tags" VALUES('acme',8360634783023671168,45,1);
INSERT INTO "audit_tags" VALUES('acme',8360634783023671168,46,1);
INSERT INTO "audit_tags" VALUES('acme',8610776815520393228,4,1);
INSERT INTO "audit_tags" VALUES('acme',8833586149399935965,45,1);
INSERT INTO "audit_tags" VALUES('acme',9060039539500948628,28,1);
INSERT INTO "audit_tags" VALUES('ai-memory',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('ai-memory',-1148817087842120647,1,1);
INSERT INTO "audit_tags" VALUES('ai-memory',3804564639680001499,1,1);
INSERT INTO "audit_tags" VALUES('ai-memory',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('ai-memory',6095898801554437692,1,1);
INSERT INTO "audit_tags" VALUES('amp',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('amp',-2768375806490389602,1,1);
INSERT INTO "audit_tags" VALUES('amp',-1892573424817065085,1,1);
INSERT INTO "audit_tags" VALUES('amp',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('amp',6095898801554437692,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-6925550095170843776,3,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-6925550095170843776,4,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-6453646226974284085,4,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-5591682194974198720,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-5591682194974198720,2,0);
INSERT INTO "audit_tags" VALUES('amp-memory',-5591682194974198720,3,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,2,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,3,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,4,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,5,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3196321001724728943,6,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3125183757656280754,2,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-3125183757656280754,6,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-938446373462044226,2,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-938446373462044226,6,1);
INSERT INTO "audit_tags" VALUES('amp-memory',-116388322765501691,2,1);
INSERT INTO "audit_tags" VALUES('amp-memory',128525089126050306,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',627292276547033758,6,1);
INSERT INTO "audit_tags" VALUES('amp-memory',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',4663675424242141112,5,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,1,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,2,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,3,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,4,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,5,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6095898801554437692,6,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6424119063712325547,3,1);
INSERT INTO "audit_tags" VALUES('amp-memory',6424119063712325547,4,1);
INSERT INTO "audit_tags" VALUES('amp-memory',8355873929873547928,5,1);
INSERT INTO "audit_tags" VALUES('amp-memory',8355873929873547928,6,0);
INSERT INTO "audit_tags" VALUES('amp-memory',8751297821682483188,5,1);
INSERT INTO "audit_tags" VALUES('globex',-9030207322532463134,1,1);
INSERT INTO "audit_tags" VALUES('globex',-6396064062486305817,1,1);
INSERT INTO "audit_tags" VALUES('globex',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('globex',617485226071507163,1,1);
INSERT INTO "audit_tags" VALUES('globex',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('memorywire',-7689256106235899956,1,1);
INSERT INTO "audit_tags" VALUES('memorywire',-5025504166536233176,1,1);
INSERT INTO "audit_tags" VALUES('memorywire',-3196321001724728943,1,1);
INSERT INTO "audit_tags" VALUES('memorywire',4663675424242141112,1,1);
INSERT INTO "audit_tags" VALUES('memorywire',6095898801554437692,1,1);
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
INSERT INTO "catalog" VALUES('acme','tea',2,1,17,356,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45cfd095275fe845e36418fbe','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'88724B5790A708AF0159ABDB8031DEF4',X'17EC2D9544E121E8DFB79C224B806E70',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','habit',2,2,16,302,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45ce7db1e8ff089bdd13ee904','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'D73C4CDE585919EDFDD3A0E564AEEB5C',X'59F086A7228E617AB4131F8CB8C5E659',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','pay',1,3,3,262,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45c9343a2c6eee475f517a1b6','user','ana','user','semantic_fact','confidential','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'BF750712E236BEFDFAA2D408E40DE62D',X'11D15C3A9C234B964C08B2F48239D1ED',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','health',1,4,4,263,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45c96df6f52027bdc25fa30fa','user','ana','user','semantic_fact','restricted','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,-4611686018427387904,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'8C718216642C299E71109DF6C900F06A',X'4443ABF8562AAFE895ABDFA2E0379A06',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','office',1,5,5,243,'active','315b228301d01554e74ad7bff3284ebe','sqlite','01a2cdf45c995e1a529919804eccb417','user','ana','org','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'699D676BB0A6171FF1203CA10753072A',X'D6054439F4B0FF75BFF0FAEF6EE29D5A',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','brief',1,6,6,253,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45c9c967987b0707a8c27690e','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,1893456060000000,NULL,NULL,1893456060000000,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'249C0D53C719168655A5102B86288607',X'30DEBB2DEBF5A62B44F24B5A8AE54AD2',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','refund',2,7,18,427,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45d0bde640c1caf9fed6aa7e9','user','ana','user','procedural_rule','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'A34C6C2C162502F2A15BA1DE0B78ABAC',X'4A5FDAA0097242F8B00D13E3AD1351CF',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','twin',1,8,8,229,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45ca3eb5ef9925770d6fc2d84','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'E2B7918BF4A60283890AAE12E0A9438C',X'C88A33E1F74E4F27BCE21522D78D08FC',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','double',1,9,20,237,'deleted','59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45d18704e85c33fdb17a782ad','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,'twin',1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'F813602314F5A3B1404B069A8100E798',X'400D2FAAB16A57990B2A672977ECBB4A',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','expire',1,10,22,240,'expired','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45ca92cf278c59571a1450a7a','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,-4611686018427387904,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'584657326CD0DFADBF22D23754EACAA3',X'C56B8541BBE570C259C0427C9DA2F5B5',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','revoke',1,11,23,240,'revoked','59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45d5dd12314774e37eaa2b3b2','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'5F9DDFDFEEBA8F083206B280B4EEFFB1',X'379CAD99E8C93205DF851669D6E7C77C',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','delete',1,12,24,240,'deleted','59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45d67bd2ee206290d94b23617','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'4774887F9B573692CD81E59DD8D0660E',X'C22854C2F64F3DE59A79BC4042947571',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','mem_01a2cdf45cb67f2e3faf0c9360d15b9b',1,14,14,398,'active','59865797d2907b2f9d325dcc2f3a5840','sqlite','01a2cdf45cbc4ffa16e799a3fe5e9ff9','user','ana','user','semantic_fact','internal','','chat','assistant','assistant','s1',NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'A3D8125DC09F1E54B14ADC0B7FD070F8',X'065415506B5C0F94DC86416AFD839E19',X'9DC13437C99A26A4A666C3C6B119041B',X'F1DE985CA003E0AEE47F11B504A269F4',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('globex','tea',1,1,1,243,'active','2cfb04a6df54a1bf8ca489c07bd53a8e','sqlite','01a2cdf45cc06467d732bbce11a4e313','user','ana','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456000000000,NULL,NULL,NULL,NULL,NULL,NULL,X'FEB43A4DB29B660024644E6A798695B9',X'165705F5A9B9A307DD6F5078B06B7BA4',X'7DA4E891101ECFBDC779FC80233A73DD',X'C77156A41BA0FCBC888AE7C6A65CA078',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','lease',1,33,33,239,'active','c96303bb0581cc47ffdab090ab067674','sqlite','01a2cdf45e0edac367e61df48f1bf488','user','bo','user','semantic_fact','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'FEB68668C5A4902BFE5DE5AC1652E389',X'065415506B5C0F94DC86416AFD839E19',X'D4200AC9B851CE3C66EAB96518475ECF',X'085DA91B4E635E3E16558C8DEECB0FBD',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('acme','m-176ac9ff2e7e4e7cbcbdf7b0521e6c95',1,35,38,265,'revoked','c96303bb0581cc47ffdab090ab067674','holding','01a2cdf45e34db8201fa1908155c13e3','user','bo','user','semantic_fact','internal','','chat','rogue','rogue',NULL,NULL,NULL,NULL,1893456000000000,1893456000000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'FEB68668C5A4902BFE5DE5AC1652E389',X'065415506B5C0F94DC86416AFD839E19',X'5519629A2C592472EE5B19792C143CD0',X'0104739976A2AE28C283D053754110DF',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('amp','mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45',1,1,1,616,'active','348eddf854abaccd53ea463123bbe659','sqlite','01a2cdf45f128ed6a1be41af36a11f5c','user','di','user','semantic_fact','internal','','tool','assistant','assistant',NULL,NULL,NULL,NULL,1893456120000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'E3129ADD4C8B7ADD0830FA41C974CEB3',X'136D0806FDB71A2C5F7840C8EFAA00AF',X'12226A605CD03B3C79848DC8EA6E9815',X'BB8959D0430D416CA74E42421841B91B',X'876CCDDF512E346F0BD37C2F1D77995E',NULL,NULL);
INSERT INTO "catalog" VALUES('memorywire','mem_01a2cdf45f39534c9d02232f9d1720ac',1,1,1,387,'active','1aeedd508b1e45c5e81e80c141c8113a','sqlite','01a2cdf45f3a14c122f6a2cb3d742b65','user','di','user','semantic_fact','internal','','external','assistant','assistant',NULL,NULL,NULL,NULL,1893456120000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,0.5,X'A85CDEB211DFE45A5564D15E01709A51',X'2F19C318796C373CCA82F7C61947182A',X'BA61E619C1A8E1B8B5D86A1B720D93C6',X'BE6079C300A4EEC0987D167AC1E356B4',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('amp-memory','f6e2db49-23dd-4c73-bc22-76b738d3f191',2,1,3,445,'active','61269a123ea7f37338f4f3dbf82281f1','sqlite','01a2cdf45f996b3c27639d8953bb7920','user','di','user','episodic_event','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456120000000,1893456120000001,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'F414220E5B0D26B836EF109E1E4B99D3',X'5B8CA87BEBD3744D87B35AC7C9AA5FD6',X'01EA6B35983D331A9DCA086B3BFF2018',X'8E352D79C2C6E8D2C4EE60B1A049367E',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('amp-memory','9590a464-f604-4c7e-8de7-1e6bf6aa03ee',1,5,5,412,'active','61269a123ea7f37338f4f3dbf82281f1','sqlite','01a2cdf45fa4891100bf3858be3b3db2','user','di','user','episodic_event','internal','','chat','assistant','assistant',NULL,NULL,NULL,NULL,1893456120000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'F414220E5B0D26B836EF109E1E4B99D3',X'5B8CA87BEBD3744D87B35AC7C9AA5FD6',X'7839D27898266FC9EE4345C9FC721E1F',X'A73393456E0D2D07DA7641828D93FDDA',NULL,NULL,NULL);
INSERT INTO "catalog" VALUES('ai-memory','aim_75f8d346ea500c36ab9b78f19a3a30d6',1,1,1,516,'active','c10ae9056f5dec34dac62d57773ada91','sqlite','01a2cdf45fc1b1c7e27e5a05c4e06dac','custom','project:shop','shared_team','procedural_rule','internal','','tool','assistant','assistant',NULL,NULL,NULL,NULL,1893456120000000,1893456120000000,1893456120000000,NULL,NULL,NULL,NULL,NULL,NULL,X'B0E6B6D9B5B82BA0C6B11AC8A2C52076',X'367DCC6BFA1FBFBD752CF4E972375E34',X'DF0E8DC618F3C525C94D03F0A3C18FC1',X'5EE40ACC1E347CC090D1006DFB2C6C50',NULL,NULL,NULL);
CREATE TABLE content_records (
	partition TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	CONSTRAINT content_records_by_key PRIMARY KEY (partition, "key")
);
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45c9343a2c6eee475f517a1b6','pay','{"format":1,"memory":{"memory_id":"pay","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana earns well"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","sensitivity":"confidential"}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45c96df6f52027bdc25fa30fa','health','{"format":1,"memory":{"memory_id":"health","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana has asthma"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","sensitivity":"restricted"}}');
INSERT INTO "content_records" VALUES('315b228301d01554e74ad7bff3284ebe','01a2cdf45c995e1a529919804eccb417','office','{"format":1,"memory":{"memory_id":"office","subject":{"kind":"user","id":"ana"},"scope":"org","type":"semantic_fact","content":{"statement":"The office shuts early"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45c9c967987b0707a8c27690e','brief','{"format":1,"memory":{"memory_id":"brief","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana is boarding"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","ttl_seconds":60}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45ca3eb5ef9925770d6fc2d84','twin','{"format":1,"memory":{"memory_id":"twin","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana sails"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45ca92cf278c59571a1450a7a','expire','{"format":1,"memory":{"memory_id":"expire","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana will expire it"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45cbc4ffa16e799a3fe5e9ff9','mem_01a2cdf45cb67f2e3faf0c9360d15b9b','{"format":1,"memory":{"memory_id":"mem_01a2cdf45cb67f2e3faf0c9360d15b9b","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana keeps bees"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00.000000Z","assertion_mode":"asserted","asserted_by":{"kind":"agent","id":"assistant"},"evidence":[],"evidence_refs":[],"extensions":{}}}');
INSERT INTO "content_records" VALUES('2cfb04a6df54a1bf8ca489c07bd53a8e','01a2cdf45cc06467d732bbce11a4e313','tea','{"format":1,"memory":{"memory_id":"tea","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Another Ana likes coffee"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45ce7db1e8ff089bdd13ee904','habit','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana rows weekly"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-01T00:02:00.000000Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45ce7984dcc9be513f00cea7a','habit','{"format":1,"memory":{"memory_id":"habit","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana rows daily"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","derived_from":["tea"]}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45cfd095275fe845e36418fbe','tea','{"format":1,"memory":{"memory_id":"tea","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana likes green tea, 花生 and 🥜"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-01T00:02:00.000000Z","extensions":{"shop:shelf":[1,2.5,null],"memwarden:pinned":true}}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45cfd75b420790d261da6cc56','tea','{"format":1,"memory":{"memory_id":"tea","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana likes green tea, 花生 and 🥜"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","extensions":{"shop:shelf":[1,2.5,null]}}}');
INSERT INTO "content_records" VALUES('59865797d2907b2f9d325dcc2f3a5840','01a2cdf45d0bde640c1caf9fed6aa7e9','refund','{"format":1,"memory":{"memory_id":"refund","subject":{"kind":"user","id":"ana"},"scope":"user","type":"procedural_rule","content":{"statement":"How to refund","fsm":{"name":"refund","initial":"open","states":["open","paid"],"transitions":[{"trigger":"pay","source":"open","dest":"paid"}],"current":"paid"}},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-01T00:02:00.000000Z"}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45d0b4af48269a0114623e8ca','refund','{"format":1,"memory":{"memory_id":"refund","subject":{"kind":"user","id":"ana"},"scope":"user","type":"procedural_rule","content":{"statement":"How to refund","fsm":{"name":"refund","initial":"open","states":["open","paid"],"transitions":[{"trigger":"pay","source":"open","dest":"paid"}]}},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45d18704e85c33fdb17a782ad','double','{"format":1,"memory":{"memory_id":"double","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana sails often"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45d5dd12314774e37eaa2b3b2','revoke','{"format":1,"memory":{"memory_id":"revoke","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana will revoke it"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('held-59865797d2907b2f9d325dcc2f3a5840','01a2cdf45d67bd2ee206290d94b23617','delete','{"format":1,"memory":{"memory_id":"delete","subject":{"kind":"user","id":"ana"},"scope":"user","type":"semantic_fact","content":{"statement":"Ana will delete it"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('review-dbe267b143b0d1eb04dfe974a2b0d218','01a2cdf45df9e34505f62713779d5b7b','','{"format":1,"memory":{"memory_id":"m-89be56890d7845cd8c716fb69b2f9536","subject":{"kind":"user","id":"bo"},"scope":"user","type":"semantic_fact","content":{"statement":"Bo likes quinces"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('c96303bb0581cc47ffdab090ab067674','01a2cdf45e0edac367e61df48f1bf488','lease','{"format":1,"memory":{"memory_id":"lease","subject":{"kind":"user","id":"bo"},"scope":"user","type":"semantic_fact","content":{"statement":"Bo signed the lease"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('held-c96303bb0581cc47ffdab090ab067674','01a2cdf45e34db8201fa1908155c13e3','m-176ac9ff2e7e4e7cbcbdf7b0521e6c95','{"format":1,"memory":{"memory_id":"m-176ac9ff2e7e4e7cbcbdf7b0521e6c95","subject":{"kind":"user","id":"bo"},"scope":"user","type":"semantic_fact","content":{"statement":"Bo owes a ransom"},"source":{"kind":"chat","ref":"chat-1"},"created_at":"2030-01-01T00:00:00Z"}}');
INSERT INTO "content_records" VALUES('348eddf854abaccd53ea463123bbe659','01a2cdf45f128ed6a1be41af36a11f5c','mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45','{"format":1,"memory":{"memory_id":"mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45","subject":{"kind":"user","id":"di"},"scope":"user","type":"semantic_fact","content":{"statement":"Di climbs"},"source":{"kind":"tool","ref":"amp:direct"},"created_at":"2030-01-01T00:02:00.000000+00:00","assertion_mode":"observed","extensions":{"amp:format":1,"amp:scope":{"agent_id":"assistant","user_id":"di"},"amp:scope_digests":{"agent_id":"be7c15b715310998aa4f290e257483ff","user_id":"3003ab578913680f9d6b0366f4811997"},"amp:source":"direct","amp:metadata":{"grade":6},"mgp:dedupe_key":"amp:9a08466e7ed163c78480a5071df35f2e"}}}');
INSERT INTO "content_records" VALUES('1aeedd508b1e45c5e81e80c141c8113a','01a2cdf45f3a14c122f6a2cb3d742b65','mem_01a2cdf45f39534c9d02232f9d1720ac','{"format":1,"memory":{"memory_id":"mem_01a2cdf45f39534c9d02232f9d1720ac","subject":{"kind":"user","id":"di"},"scope":"user","type":"semantic_fact","content":{"statement":"Di skis"},"source":{"kind":"external","ref":"unknown"},"created_at":"2030-01-01T00:02:00.000000Z","confidence":0.5,"extensions":{"memorywire:format":1,"memorywire:agent_id":"assistant","memorywire:type":"semantic"}}}');
INSERT INTO "content_records" VALUES('61269a123ea7f37338f4f3dbf82281f1','01a2cdf45f996b3c27639d8953bb7920','f6e2db49-23dd-4c73-bc22-76b738d3f191','{"format":1,"memory":{"memory_id":"f6e2db49-23dd-4c73-bc22-76b738d3f191","subject":{"kind":"user","id":"di"},"scope":"user","type":"episodic_event","content":{"statement":"Di dives"},"source":{"kind":"chat","ref":"amp-memory"},"created_at":"2030-01-01T00:02:00.000000Z","updated_at":"2030-01-01T00:02:00.000001Z","extensions":{"memwarden:tier":"long_term","memwarden:always_promote":true,"ampmemory:format":1,"ampmemory:metadata":{"depth":30}}}}');
INSERT INTO "content_records" VALUES('held-61269a123ea7f37338f4f3dbf82281f1','01a2cdf45f99d88160df5caac758681b','f6e2db49-23dd-4c73-bc22-76b738d3f191','{"format":1,"memory":{"memory_id":"f6e2db49-23dd-4c73-bc22-76b738d3f191","subject":{"kind":"user","id":"di"},"scope":"user","type":"episodic_event","content":{"statement":"Di dives"},"source":{"kind":"chat","ref":"amp-memory"},"created_at":"2030-01-01T00:02:00.000000Z","extensions":{"memwarden:tier":"short_term","memwarden:always_promote":true,"ampmemory:format":1,"ampmemory:metadata":{"depth":30}}}}');
INSERT INTO "content_records" VALUES('61269a123ea7f37338f4f3dbf82281f1','01a2cdf45fa4891100bf3858be3b3db2','9590a464-f604-4c7e-8de7-1e6bf6aa03ee','{"format":1,"memory":{"memory_id":"9590a464-f604-4c7e-8de7-1e6bf6aa03ee","subject":{"kind":"user","id":"di"},"scope":"user","type":"episodic_event","content":{"statement":"Di has not settled this one"},"source":{"kind":"chat","ref":"amp-memory"},"created_at":"2030-01-01T00:02:00.000000Z","extensions":{"memwarden:tier":"short_term","memwarden:always_promote":true,"ampmemory:format":1,"ampmemory:metadata":{}}}}');
INSERT INTO "content_records" VALUES('c10ae9056f5dec34dac62d57773ada91','01a2cdf45fc1b1c7e27e5a05c4e06dac','aim_75f8d346ea500c36ab9b78f19a3a30d6','{"format":1,"memory":{"memory_id":"aim_75f8d346ea500c36ab9b78f19a3a30d6","subject":{"kind":"custom","id":"project:shop"},"scope":"shared_team","type":"procedural_rule","content":{"statement":"Tills jam","keywords":["till"],"detail":"When it rains"},"source":{"kind":"tool","ref":"amp_write"},"created_at":"2030-01-01T00:02:00.000Z","assertion_mode":"asserted","extensions":{"aimemory:format":1,"aimemory:id":"amp_01Q3DCF26082ACB0TWK31BGXQZ","aimemory:type":"gotcha","aimemory:source":"mcp","aimemory:tool":"other"}}}');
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
INSERT INTO "erasures" VALUES('acme','subject:0770fe7fb281a99f1361c509e419c686',41,43,'{"memories": 1, "events": 1}',NULL,NULL,NULL);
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
INSERT INTO "legal_holds" VALUES('acme','hold_01a2cdf45e17f301c6fe3251a0fe9281','6754ea89dc9771608da7ff41f5add0e6','Case 17','admin.key',NULL,NULL,'lease',1893456120000000);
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
INSERT INTO "lineage" VALUES('acme','habit','derived_from','tea',2,1);
INSERT INTO "lineage" VALUES('acme','twin','supersedes','double',20,1);
CREATE TABLE marks (
	tenant TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	is_short_term BOOLEAN NOT NULL, 
	is_pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, memory_id)
);
INSERT INTO "marks" VALUES('acme','tea',0,1);
INSERT INTO "marks" VALUES('amp-memory','9590a464-f604-4c7e-8de7-1e6bf6aa03ee',1,0);
CREATE TABLE meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "meta" VALUES('hash_secret','fa6f98fee27d79a897f4042f7153a39e7031364fe2a842eda52b1c4ff3d9da6c');
INSERT INTO "meta" VALUES('signing_seed','7e0c783e280826b0d552a3c2d5bb07b48543288541ba3542d4f8b95aa12140f9');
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
INSERT INTO "recoveries" VALUES('acme','rec_a3f6a80ce6e260cddb05','applied','writer',X'AD06D8F2B094497C6335C2B797B52FA7',36,1893456120000000);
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
INSERT INTO "recovery_items" VALUES('acme','rec_a3f6a80ce6e260cddb05','m-176ac9ff2e7e4e7cbcbdf7b0521e6c95','selected','quarantined','active',35,38,1,1,NULL,NULL,NULL);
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
INSERT INTO "retries" VALUES('acme',X'12ACCB47607564A08826505E7408442B',8,X'2175A6FB5C0A43ED1B1744981F707326','twin','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'13BF95BE6E0F32CD52D0747059E10E31',6,X'54E5E5C040ECA65C4FDB98F087CC13EC','brief','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'282C1A7A3A26E747A178CA3C05A07E49',20,X'2CB453590C954BF9DE6B89E547E01742','twin','merged',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'5401BA3D2F88237DF8E3B6FA84A381C2',5,X'A97F0269E59C5A57CB0F47AEE89AF55F','office','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'70C987060E10CAEC6B289A63134D299F',12,X'C8012E19862C3BDC739EE45A72C90219','delete','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'78F052655A4241C7698247FC16428DDC',11,X'E7F4E917676A8641518A95318733E063','revoke','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'7A4EE671DBDD4DB9F14806F9E390F282',9,X'589F0E057AFFBD8E1ED06C1A4CA56B5E','double','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'83471BFF7A4883B7A272C32AD71123FC',1,X'A11EA7C685E34CB7C6D454D59DA44B28','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'83E5E0205EDBEFD1CA0064247CD1BFEC',18,X'99599F0383F4A9ED64B8744DAC8FB851','refund','updated',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'849DA498B0033C6B265D5F7A1BC52483',2,X'1F90AE29AB0E8433F382E63F37F44919','habit','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'87F910542FAB639523D0BBA7CF88033B',35,X'59F4DA7F68E3977FD44B868024F4F5E8','m-176ac9ff2e7e4e7cbcbdf7b0521e6c95','created',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'896E5B8A95C09336A35C8B292FAE85C0',25,NULL,'purge','purged',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'8CB792FE5728168DDA3BAFE2718F31A4',17,X'7AF30FDE289E7B5275B4ECD6CB8F9277','tea','updated',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'AB351D80C72F2951A8934DCDE2DCC8EE',13,NULL,'purge','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'B666DFC13FA9E17F4D6EAA4ABCCD4F0D',3,X'9ABA10605CD9B2E44CB4F6EF251711CA','pay','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'BD219EFC34BA3230BF5E4468825426E8',14,X'B165B178C8ECF6FA6C4F87B680DD6848','mem_01a2cdf45cb67f2e3faf0c9360d15b9b','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'C11361E4AC5D9E2C8AC50110831E264D',40,NULL,'m-c912f2a0925c47208aac79121136ed72','created',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'CB0BE0AF45B0558E25E1CB8B2F35DFB5',33,X'8D2FFCD66DE698D9C992ECE86087C19F','lease','created',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'E0C6FF6EB56EE6030962AC2E418722CF',16,X'0136BE377CCC1FB3CB92BACF41987A93','habit','updated',1893542520000000);
INSERT INTO "retries" VALUES('acme',X'F0BCC095530E5965D96E0D1F64BAB46A',7,X'9A25E516EBC47EED810574853D072B0E','refund','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'FA2AB3A8CD3137A571D1E4691484F92A',10,X'7A7FCC0F58414923D6A19482D5DB63BE','expire','created',1893542400000000);
INSERT INTO "retries" VALUES('acme',X'FB768D5DAE06EF0321BB3C8DF80FB268',4,X'D47B85D2366E282D62073428EDF325DF','health','created',1893542400000000);
INSERT INTO "retries" VALUES('ai-memory',X'D4F78FA597FE24A878B9BA1A8CB2555B',1,X'A1786826A94F85B7560F612C441C0967','aim_75f8d346ea500c36ab9b78f19a3a30d6','created',1893542520000000);
INSERT INTO "retries" VALUES('amp',X'640122F76FD18419953028F060D86871',1,X'7D298B7BA3003125D6BC82382FD2263F','mem_01a2cdf45ecda3b7a74ff1a37f62bde67216ea03fa45','created',1893542520000000);
INSERT INTO "retries" VALUES('amp-memory',X'2FA0B5B471F8A255BDBCC759255FAFBB',1,X'85676979E1E0E8D19BEF8FF61D9BAD30','f6e2db49-23dd-4c73-bc22-76b738d3f191','created',1893542520000000);
INSERT INTO "retries" VALUES('amp-memory',X'79089F78571FC3F6CF57383A1EC88C41',5,X'D788ADCCA93B5D30C06D9DFB1062235D','9590a464-f604-4c7e-8de7-1e6bf6aa03ee','created',1893542520000000);
INSERT INTO "retries" VALUES('globex',X'16A7D102019BF4DDE6CC7BF05C02FD3D',1,X'D99C195734F7FA1766665AD8090F2D09','tea','created',1893542400000000);
INSERT INTO "retries" VALUES('memorywire',X'1DEAE08F5FF47F8691BD0A7C2B54A45D',1,X'172C987B61EF7A1D90810115F81B64DE','mem_01a2cdf45f39534c9d02232f9d1720ac','created',1893542520000000);
CREATE TABLE review_ties (
	tenant TEXT NOT NULL, 
	memory_hash BLOB NOT NULL, 
	review_id TEXT NOT NULL, 
	PRIMARY KEY (tenant, memory_hash, review_id)
);
INSERT INTO "review_ties" VALUES('acme',X'32BD1BA6947CB468CC634D6B656E8E36','rev_01a2cdf45df950efae218cc90e38f4b0');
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
INSERT INTO "reviews" VALUES('acme','rev_01a2cdf45df950efae218cc90e38f4b0','pending','write','m-89be56890d7845cd8c716fb69b2f9536','requested','c8071738280c4a419e17d9b2449656e4','none','agent','','{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"bo"},"requested_action":"write","tenant_id":"acme"}',32,1893456120000000,X'FEB68668C5A4902BFE5DE5AC1652E389',X'FEB68668C5A4902BFE5DE5AC1652E389',X'FEFC42931303FD6F73327EE8ADAA0AB1',X'713782E60309A95E0C2E0C8A58A4F211',X'92AD4DBE870C7C1AAE6B243B0260706F',X'752CEC0296593746C5A59079F4921D86',NULL,NULL,'01a2cdf45df9e34505f62713779d5b7b',NULL,NULL,NULL);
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
INSERT INTO "tasks" VALUES('acme','task_12802f5f69d9e60de27f764049b0a93e42908e3d','export','completed','77765ac7431f4e9eaddc55b174ff4e6d','none','agent','{"actor_agent":"assistant","acting_for_subject":{"kind":"user","id":"ana"},"requested_action":"read","tenant_id":"acme","session_id":"s1"}','{"execution_mode": "async"}',26,8,8,1893456120000000,1893456120000000,1893542520000000,NULL,NULL,'{"rows": ["tea", "habit", "pay", "health", "office", "refund", "twin", "mem_01a2cdf45cb67f2e3faf0c9360d15b9b"], "next_token": null, "cursor": null}',NULL,NULL);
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
INSERT INTO "tombstones" VALUES('acme','m-c912f2a0925c47208aac79121136ed72',41,'193ffd8df1fcd63e5221984785ffc293',X'0770FE7FB281A99F1361C509E419C686',1);
INSERT INTO "tombstones" VALUES('acme','purge',25,'59865797d2907b2f9d325dcc2f3a5840',X'A3D8125DC09F1E54B14ADC0B7FD070F8',1);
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
	body_hash BLOB NOT NULL, bound_to TEXT, 
	PRIMARY KEY (tenant, memory_id, version)
)
 WITHOUT ROWID

;
INSERT INTO "versions" VALUES('acme','habit',1,'59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45ce7984dcc9be513f00cea7a','assistant','s1',NULL,1893456000000000,X'065415506B5C0F94DC86416AFD839E19',X'1F6C1874C0D7525EEA057B4AA5575BA6',NULL);
INSERT INTO "versions" VALUES('acme','refund',1,'59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45d0b4af48269a0114623e8ca','assistant','s1',NULL,1893456000000000,X'065415506B5C0F94DC86416AFD839E19',X'03CEBB5B0DAEF0131E6468B94D03A00B',NULL);
INSERT INTO "versions" VALUES('acme','tea',1,'59865797d2907b2f9d325dcc2f3a5840','holding','01a2cdf45cfd75b420790d261da6cc56','assistant','s1',NULL,1893456000000000,X'065415506B5C0F94DC86416AFD839E19',X'40D2A980AC14EA8A71C133845EB4D7D0',NULL);
INSERT INTO "versions" VALUES('amp-memory','f6e2db49-23dd-4c73-bc22-76b738d3f191',1,'61269a123ea7f37338f4f3dbf82281f1','holding','01a2cdf45f99d88160df5caac758681b','assistant',NULL,NULL,1893456120000000,X'5B8CA87BEBD3744D87B35AC7C9AA5FD6',X'21E43A4392DC5BF2FE54FA8F0137186E',NULL);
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
CREATE INDEX catalog_by_time ON catalog (tenant, created_at, memory_id);
CREATE INDEX catalog_by_creator ON catalog (tenant, creator, partition) WHERE length(tenant) + length(creator) <= 600;
COMMIT;
